import { ToolkitError } from '../errors.ts';
import { claude } from './claude/host.ts';
import type { Host } from './host.ts';

export const hosts: Readonly<Record<string, Host>> = { claude };

export function hostNamed(name: string): Host {
  const host = Object.hasOwn(hosts, name) ? hosts[name] : undefined;
  if (!host) throw new ToolkitError(`This toolkit knows no host named "${name}".`, { next: 'Update toolkit.' });
  return host;
}
