import { ToolkitError } from '../../core/errors.ts';
import type { Relay } from '../../core/installation/relay.ts';
import { readState } from '../../core/installation/state.ts';
import type { Home } from '../../core/system/home.ts';
import { PACK } from './name.ts';

/** What the daemon should be. One of another version or build is replaced. */
export interface Installed {
  relay: Relay;
  version: string;
  build: string;
}

export function installedIn(home: Home): Installed | undefined {
  const { runtime, packs } = readState(home);
  const relay = packs[PACK]?.relay;
  return relay && runtime && { relay, version: runtime.version, build: runtime.build };
}

export function requireInstalled(home: Home): Installed {
  const installed = installedIn(home);
  if (installed) return installed;
  throw new ToolkitError('The proxy is not set up.', { next: `Install it: toolkit plugin install ${PACK}` });
}
