import type { ProxyState, Route } from '../../../core/installation/proxy.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Traffic } from '../../../hosts/routing.ts';
import type { Records } from '../records/records.ts';

/** The model that a route is used for: the one in the host's config, else the one last seen, else the host's default. */
export function modelOn(
  records: Records,
  { routes }: ProxyState,
  { host }: Route,
  { model }: Traffic,
): string | undefined {
  // The records name the host of a request, and not its route.
  const isOnlyRoute = routes.filter((route) => route.host === host).length === 1;
  return model ?? (isOnlyRoute ? lastSeen(records, host) : undefined) ?? hostNamed(host).defaultModel;
}

/** Titles and subagents use other models, so it is the one that did most of the last session's own work. */
function lastSeen(records: Records, host: string): string | undefined {
  return records.db
    .prepare<{ host: string }, string>(`
      SELECT model FROM requests
      WHERE agent IS NULL AND session = (SELECT session FROM requests WHERE host = @host ORDER BY at DESC LIMIT 1)
      GROUP BY model ORDER BY total(weight) DESC LIMIT 1`)
    .pluck()
    .get({ host });
}
