import type { ProxyState, Route } from '../../../core/installation/proxy.ts';
import { readState } from '../../../core/installation/state.ts';
import { isReadableByOthers } from '../../../core/system/files/readable.ts';
import type { Home } from '../../../core/system/home.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { fileSharedWithOthers } from '../../../hosts/shared-file.ts';
import { whyNothingStarts } from './starters.ts';

/** Why this host must not be pointed at the proxy, as its config stands now, or will once it `isRepaired`. */
export async function pauseFor(home: Home, route: Route, isRepaired = false): Promise<string | undefined> {
  const { host, paths } = route;
  const policy = (await hostNamed(host).routing?.())?.policyAgainst?.(paths);
  if (policy) return policy;
  const shared = await fileSharedWithOthers(home, { host, paths });
  if (shared) return `another machine shares ${shared} (see toolkitMachines there), and could not reach this proxy`;
  const open = await fileThatLendsSecret(home, route);
  if (open) return `its base URL holds a secret, which other users who can read ${open} could then use (chmod 600 it)`;
  const unstarted = await whyNothingStarts(home, route, isRepaired ? [] : readState(home).ledger);
  return unstarted && `nothing could start the daemon: ${unstarted}`;
}

/** Whoever can read our address can use the upstream. That matters if its URL has a secret that was never in this file. */
async function fileThatLendsSecret(home: Home, route: Route): Promise<string | undefined> {
  const upstream = route.fromShell ? URL.parse(route.upstream ?? '') : undefined;
  if (!upstream?.username && !upstream?.password && !/key|token|secret|sig|code/i.test(upstream?.search ?? ''))
    return undefined;
  const url = 'https://127.0.0.1/ours';
  const edits = (await hostNamed(route.host).routing?.())?.edits(route, { url }, home) ?? [];
  return edits.find(({ file, value }) => String(value).includes(url) && isReadableByOthers(file))?.file;
}

export async function withPauses(home: Home, proxy: ProxyState, isRepaired = false): Promise<ProxyState> {
  const routes = await Promise.all(
    proxy.routes.map(async (route) => ({ ...route, paused: await pauseFor(home, route, isRepaired) })),
  );
  return { ...proxy, routes };
}

/** Whether one of these routes has to be paused, or taken up again. */
export async function needsReview(home: Home, routes: readonly Route[]): Promise<boolean> {
  for (const route of routes) if ((await pauseFor(home, route)) !== route.paused) return true;
  return false;
}
