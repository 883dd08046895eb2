import type { IncomingHttpHeaders } from 'node:http';
import type { Admitted } from './gate.ts';
import { Refusal } from './refusal.ts';
import type { Workshop } from './workshop.ts';

const FREE = /(?:count_tokens|input_tokens|:countTokens)$/;

/** A request whose bill we cannot read counts for nothing, but stops with the others once a limit has been passed. */
export function checkUnmetered(
  workshop: Workshop,
  { route, routing, url }: Admitted,
  headers: IncomingHttpHeaders,
): void {
  if (workshop.home.isOff || FREE.test(url.pathname)) return;
  const key = { host: route.host, session: routing.identify(headers).session ?? '' };
  const project = workshop.attempt('finding the session', () => workshop.records.sessions.find(key))?.project ?? '';
  const refusal = workshop.spending.refusalOf({ ...key, project }, workshop.now());
  if (refusal) throw new Refusal('budget', refusal);
}
