import { ToolkitError } from '../../core/errors.ts';
import type { ProxyState } from '../../core/installation/proxy.ts';
import { readState } from '../../core/installation/state.ts';
import type { Home } from '../../core/system/home.ts';
import { PACK } from './name.ts';

/** What the daemon should be. One of another version or build is replaced. */
export interface Installed {
  proxy: ProxyState;
  version: string;
  build: string;
}

export function installedIn(home: Home): Installed | undefined {
  const { runtime, packs } = readState(home);
  const proxy = packs[PACK]?.relay;
  return proxy && runtime && { proxy, version: runtime.version, build: runtime.build };
}

export function requireInstalled(home: Home): Installed {
  const installed = installedIn(home);
  if (installed) return installed;
  throw new ToolkitError('The proxy is not set up.', { next: `Install it: toolkit plugin install ${PACK}` });
}
