import { getCACertificates } from 'node:tls';
import { readIfPresent } from '../files/read.ts';

/** Hosts and curl trust the system's store, where a company puts its own authority. They pass over a missing file. */
export function trustedAuthorities(files: readonly string[] = []): string[] {
  const extra = files.flatMap((file) => readIfPresent(file)?.toString() ?? []);
  return [...getCACertificates('default'), ...getCACertificates('system'), ...extra];
}
