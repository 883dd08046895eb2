import { getCACertificates } from 'node:tls';
import { readIfPresent } from '../../../core/files/read.ts';
import { replaceFile } from '../../../core/files/replace.ts';
import { hostNamed } from '../../../core/hosts/registry.ts';
import { accessOf, type Relay, type Route } from '../../../core/installation/relay.ts';
import { ensureCertificate } from './certificate.ts';

/** A host takes one file, so each route's has the user's own authorities beside our certificate. */
export async function writeTrustFiles(relay: Relay): Promise<void> {
  if (!relay.tlsDir) return;
  const certificate = await ensureCertificate(relay.tlsDir);
  for (const route of relay.routes) {
    const { trustFile = '' } = accessOf(relay, route);
    const all = [certificate, ...(await authoritiesOf(route))].map((pem) => `${pem.trim()}\n`);
    const text = [...new Set(all)].join('');
    if (readIfPresent(trustFile)?.toString() !== text) replaceFile(trustFile, text, { concurrent: true });
  }
}

async function authoritiesOf({ host, caFiles }: Route): Promise<string[]> {
  const own = caFiles.flatMap((file) => readIfPresent(file)?.toString() ?? []);
  if (own.length > 0 || !(await hostNamed(host).routing?.())?.replacesAuthorities) return own;
  const system = getCACertificates('system');
  // Only on Linux does Node find the system's public authorities, and not just those that were added.
  return process.platform === 'linux' && system.length > 0 ? system : [...getCACertificates('bundled'), ...system];
}
