import type { IncomingHttpHeaders } from 'node:http';
import type { Admitted } from './gate.ts';
import { Refusal } from './refusal.ts';
import type { ProxyResources } from './resources.ts';

const FREE = /(?:count_tokens|input_tokens|:countTokens)$/;

/** A request whose bill we cannot read counts for nothing, but stops with the others once a limit has been passed. */
export function checkUnmetered(
  resources: ProxyResources,
  { route, routing, url }: Admitted,
  headers: IncomingHttpHeaders,
): void {
  if (resources.home.isOff || FREE.test(url.pathname)) return;
  const key = { host: route.host, session: routing.identify(headers).session ?? '' };
  const project = resources.attempt('finding the session', () => resources.records.sessions.find(key))?.project ?? '';
  const refusal = resources.spending.refusalOf({ ...key, project }, resources.now());
  if (refusal) throw new Refusal('budget', refusal);
}
