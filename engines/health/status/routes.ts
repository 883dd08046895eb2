import { recordOf } from '../../../core/edits/ledger.ts';
import { ownUrl, type Relay, type Route } from '../../../core/installation/relay.ts';
import { type Placement, readState } from '../../../core/installation/state.ts';
import { pauseFor } from '../../../hosts/pause.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { fileSharedWithOthers } from '../../../hosts/shared-file.ts';
import type { Context } from '../../context.ts';
import { lifecycleOf } from '../../install/apply/lifecycle.ts';
import { isInPlace, samePlacement } from '../../install/plan/wiring.ts';
import { planRelay, routeEdits } from '../../install/relay/plan.ts';
import { shellSample } from './probe.ts';
import { type Verdict, worstOf } from './verdict.ts';

/** For a pack that hosts reach by a base URL: is each route in the host's config, and does a request get through? */
export async function checkRoutes(
  context: Context,
  pack: string,
  placement: Placement,
  repair: string,
): Promise<Verdict> {
  const state = readState(context.home);
  const relay = state.packs[pack]?.relay;
  const routing = await hostNamed(placement.host).routing?.();
  const routes = relay?.routes.filter((route) => samePlacement(route, placement)) ?? [];
  const declined = relay?.declined.filter(({ host }) => host === placement.host).map(({ reason }) => reason) ?? [];
  const verdicts: Verdict[] = [];
  if (relay?.bypassed) return { state: 'inert', reason: 'it is bypassed', fix: context.command('on') };
  for (const route of routes) {
    const pause = await pauseVerdict(context, route);
    if (pause) return pause;
    const missing = relay && (await routeEdits(context.home, relay, route)).find((edit) => !isInPlace(edit));
    if (missing)
      return {
        state: 'inert',
        reason: `${missing.label}, is missing from ${missing.file} or was changed`,
        fix: repair,
        isTakenOut: true,
      };
    const overrider = routing?.overriddenIn?.(route, context.project);
    if (overrider) {
      const step = 'Take it out there to use the pack in this project. Other projects are not affected.';
      return { state: 'inert', reason: `${overrider} sets another base URL`, step, awaitsUser: true };
    }
    const now = relay && (await routeInThisShell(context, relay, placement, route));
    if (now && routing?.leavesBaseUrl && now.upstream !== route.upstream)
      return {
        state: 'inert',
        reason: `its base URL for ${route.provider} has changed since the install`,
        fix: repair,
      };
    const checked = await (await lifecycleOf(pack))?.checkRoute?.(context, route, shellSample(context.home, state));
    if (now && hasNewNetwork(route, now)) {
      const reason = "this shell's corporate proxy or CA file is not the one that was recorded at the install";
      verdicts.push({ state: 'degraded', reason, fix: repair });
    }
    if (!checked) continue;
    const { degraded, summary, fix } = checked;
    verdicts.push({
      state: degraded ? 'degraded' : 'working',
      reason: summary,
      fix: fix && context.command(fix),
      proof: { summary },
    });
  }
  const step = declined.length > 0 ? `Not served, because ${declined.join('; ')}.` : undefined;
  const worst = worstOf(verdicts);
  // Routes of one host may get different things, and the user is to see each.
  const reason = verdicts.flatMap((one) => (one.state === worst?.state ? one.reason : [])).join('; ');
  if (worst) return { ...worst, reason, step };
  const why = declined.length > 0 ? `, because ${declined.join('; ')}` : '';
  // Routes are looked for at an install, so the cause going away does not mend it by itself.
  const again = `If that changes, run: ${repair}`;
  return { state: 'inert', reason: `no request goes through the pack${why}`, step: again, awaitsUser: true };
}

/** A machine that shares the host's file may have pointed it at a proxy that only that machine can reach. */
export async function othersRoute({ home, env }: Context, placement: Placement): Promise<Verdict | undefined> {
  const file = await fileSharedWithOthers(home, placement);
  const { ways = [] } = (file && (await hostNamed(placement.host).routing?.())?.discover(placement.paths, env)) || {};
  const made = recordOf(readState(home).ledger, file ?? '')?.applied.map(({ edit }) => edit.value) ?? [];
  if (!ways.some(({ configured }) => ownUrl(configured) && !made.includes(configured))) return undefined;
  return {
    state: 'inert',
    reason: `the base URL in ${file} leads to another machine's proxy, so no request gets through here`,
    step: 'That machine takes it out at its next prompt, or when you run "toolkit daemon start" there.',
    awaitsUser: true,
  };
}

async function pauseVerdict({ home, command }: Context, route: Route): Promise<Verdict | undefined> {
  const pause = await pauseFor(home, route);
  const fix = command('daemon start');
  if (pause && route.paused) return { state: 'inert', reason: `it goes direct, because ${pause}`, awaitsUser: true };
  if (pause) return { state: 'inert', reason: `it has to go direct, because ${pause}`, fix };
  return route.paused ? { state: 'inert', reason: `it still goes direct, since ${route.paused}`, fix } : undefined;
}

/** The route as an install would record it now. */
async function routeInThisShell(
  { env }: Context,
  known: Relay,
  placement: Placement,
  { id }: Route,
): Promise<Route | undefined> {
  const { routes } = await planRelay({ ...known, known, placements: [placement], env, afresh: true });
  return routes.find((route) => route.id === id);
}

/** A shell that names none may just be another one than the agents start in. */
function hasNewNetwork(recorded: Route, now: Route): boolean {
  const hasNewProxy = now.httpsProxy !== undefined && now.httpsProxy !== recorded.httpsProxy;
  return hasNewProxy || now.caFiles.some((file) => !recorded.caFiles.includes(file));
}
