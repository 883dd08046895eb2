import { existsSync, readFileSync } from 'node:fs';
import { getCACertificates } from 'node:tls';
import { accessOf, type ProxyState, type Route } from '../../../core/installation/proxy.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { ensureCertificate } from './certificate.ts';

/** Of Debian and its kin, of Red Hat's, and of SUSE. */
const LINUX_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

/** A host takes one file, so each route's has the user's own authorities beside our certificate. */
export async function writeTrustFiles(proxy: ProxyState): Promise<void> {
  if (!proxy.tlsDir) return;
  const certificate = await ensureCertificate(proxy.tlsDir);
  for (const route of proxy.routes) {
    const { trustFile = '' } = accessOf(proxy, route);
    const all = [certificate, ...(await authoritiesOf(route))].map((pem) => `${pem.trim()}\n`);
    const text = [...new Set(all)].join('');
    if (readIfPresent(trustFile)?.toString() !== text) replaceFile(trustFile, text, { concurrent: true });
  }
}

async function authoritiesOf({ host, caFiles }: Route): Promise<string[]> {
  const own = caFiles.flatMap((file) => readIfPresent(file)?.toString() ?? []);
  if (own.length > 0 || !(await hostNamed(host).routing?.())?.replacesAuthorities) return own;
  // Node reads the system's store once, and the daemon has to see an authority that is added while it runs.
  const bundle = process.platform === 'linux' ? LINUX_BUNDLES.find(existsSync) : undefined;
  return bundle ? [readFileSync(bundle, 'utf8')] : [...getCACertificates('bundled'), ...getCACertificates('system')];
}
