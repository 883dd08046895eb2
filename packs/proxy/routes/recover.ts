import type { Edit } from '../../../core/edits/edit.ts';
import { ownUrl, type ProxyState } from '../../../core/installation/proxy.ts';
import type { PackRecord, Placement } from '../../../core/installation/state.ts';
import type { StepContext } from '../../../core/session/install-steps.ts';
import type { Home } from '../../../core/system/home.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { planRoutes, routeEdits, tlsDirFor } from './plan.ts';

/** Takes up the address that hosts have, so that `off` and a removal still lead them away from it. */
export async function recover(
  { home, env, warn }: StepContext,
  record: PackRecord,
  reinstall: string,
): Promise<Edit[]> {
  const placements: Placement[] = [];
  for (const placement of record.placements) {
    const { candidates = [] } = (await hostNamed(placement.host).routing?.())?.discover(placement.paths, env) ?? {};
    if (candidates.some(({ configured, inPlugin }) => ownUrl(configured) ?? ownUrl(inPlugin)))
      placements.push(placement);
  }
  if (placements.length === 0) return [];
  record.placements = placements;
  warn(`If a host's config had a base URL of yours, that is lost. Put it back, and then run: ${reinstall}`);
  const tlsDir = tlsDirFor(home, record);
  record.relay = await planRoutes({ known: undefined, placements, bypassed: false, env, isAsked: true, tlsDir });
  return editsThatStay(home, record.relay);
}

/** A setting beside the base URL may be the user's. Without its base URL, a gateway's key would go to a default host. */
async function editsThatStay(home: Home, proxy: ProxyState): Promise<Edit[]> {
  const staying: Edit[] = [];
  for (const route of proxy.routes) {
    const hasDefault = (await hostNamed(route.host).routing?.())?.endpoints(route.provider).length;
    const edits = (await routeEdits(home, proxy, route)).filter(({ ours }) => !ours);
    staying.push(...edits.filter(({ value }) => !hasDefault || !ownUrl(String(value))));
  }
  return staying;
}
