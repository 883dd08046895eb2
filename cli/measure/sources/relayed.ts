import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { packLoaders } from '../../../packs/registry.ts';
import type { Context } from '../../install/context.ts';

/** Codex and OpenCode keep no id of the provider's, and OpenCode counts cache writes and reasoning in its own way. */
function signatureOf({ thread, usage }: RequestEvent): string {
  return [thread.host, usage.input + usage.cacheWrite, usage.cacheRead].join();
}

/** A transcript dates a request by its start or by its end. */
const SAME_REQUEST_MS = 3_600_000;

/** What packs saw billed on the wire, also after their removal. */
export async function relayedRequests({ home }: Context): Promise<RequestEvent[]> {
  const packs = await Promise.all(Object.values(packLoaders).map((load) => load()));
  return (await Promise.all(packs.map((pack) => pack.requests?.(home) ?? []))).flat();
}

/** Each request once. The wire has the last word on usage, and the transcript on whose request it was. */
export function withRelayed(transcribed: readonly RequestEvent[], relayed: readonly RequestEvent[]): RequestEvent[] {
  if (relayed.length === 0) return [...transcribed];
  const byId = new Map(transcribed.map((request) => [request.id, request]));
  const relayedIds = new Set(relayed.map(({ id }) => id));
  const unclaimed = Map.groupBy(
    transcribed.filter(({ id }) => !relayedIds.has(id)),
    signatureOf,
  );
  const counted = new Map(transcribed.map((request) => [request, request]));
  for (const request of relayed) {
    const alike = unclaimed.get(signatureOf(request)) ?? [];
    const at = alike.findIndex((other) => Math.abs(other.at - request.at) < SAME_REQUEST_MS);
    const twin = byId.get(request.id) ?? (at === -1 ? undefined : alike.splice(at, 1)[0]);
    // Some gateways give every response the same id.
    byId.delete(request.id);
    counted.set(twin ?? request, twin ? { ...twin, usage: request.usage } : request);
  }
  return [...counted.values()];
}
