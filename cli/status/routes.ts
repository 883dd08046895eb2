import { hostNamed } from '../../core/hosts/registry.ts';
import { type Placement, readState } from '../../core/installation/state.ts';
import { lifecycleOf } from '../install/apply/lifecycle.ts';
import type { Context } from '../install/context.ts';
import { isInPlace, samePlacement } from '../install/plan/wiring.ts';
import { routeEdits } from '../install/relay/plan.ts';
import { type Verdict, worstOf } from './verdict.ts';

/** For a pack that hosts reach by a base URL: is each route in the host's config, and does a request get through? */
export async function checkRoutes(
  context: Context,
  pack: string,
  placement: Placement,
  repair: string,
): Promise<Verdict> {
  const relay = readState(context.home).packs[pack]?.relay;
  const routing = await hostNamed(placement.host).routing?.();
  const routes = relay?.routes.filter((route) => samePlacement(route, placement)) ?? [];
  const declined = relay?.declined.filter(({ host }) => host === placement.host).map(({ reason }) => reason) ?? [];
  const verdicts: Verdict[] = [];
  if (relay?.bypassed) return { state: 'inert', reason: 'it is bypassed', fix: context.command('on') };
  for (const route of routes) {
    const missing = relay && (await routeEdits(relay, route)).find((edit) => !isInPlace(edit));
    if (missing)
      return {
        state: 'inert',
        reason: `${missing.label}, is missing from ${missing.file} or was changed`,
        fix: repair,
      };
    const overrider = routing?.overriddenIn?.(route, context.project);
    if (overrider) {
      const step = 'Take it out there to use the pack in this project. Other projects are not affected.';
      return { state: 'inert', reason: `${overrider} sets another base URL`, step, awaitsUser: true };
    }
    const checked = await (await lifecycleOf(pack))?.checkRoute?.(context, route);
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
  if (worst) return { ...worst, step };
  const why = declined.length > 0 ? `, because ${declined.join('; ')}` : '';
  // Routes are looked for at an install, so the cause going away does not mend it by itself.
  const again = `If that changes, run: ${repair}`;
  return { state: 'inert', reason: `no request goes through the pack${why}`, step: again, awaitsUser: true };
}
