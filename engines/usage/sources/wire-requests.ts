import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { isRandomId } from '../../../core/transcripts/identity.ts';
import { packLoaders } from '../../../packs/registry.ts';
import type { Context } from '../../context.ts';

/** Codex and OpenCode keep no id of the provider's, and OpenCode counts cache writes and reasoning in its own way. */
function signatureOf({ thread, usage }: RequestEvent): string {
  return [thread.host, usage.input + usage.cacheWrite, usage.cacheRead].join();
}

/** A transcript dates a request by its start or by its end. */
const SAME_REQUEST_MS = 3_600_000;

/** What packs saw billed on the wire, also after their removal. */
export async function wireRequests({ home }: Context): Promise<RequestEvent[]> {
  const packs = await Promise.all(Object.values(packLoaders).map((load) => load()));
  return (await Promise.all(packs.map((pack) => pack.requests?.(home) ?? []))).flat();
}

/** Each request once. The wire has the last word on usage, and the transcript on whose request it was. */
export function withWireRequests(
  transcribed: readonly RequestEvent[],
  onWire: readonly RequestEvent[],
): RequestEvent[] {
  if (onWire.length === 0) return [...transcribed];
  const twins = new Map<RequestEvent, RequestEvent>();
  // The surest matches are made first. An id alone is not sure, since some gateways give every response the same.
  const keys = [(one: RequestEvent) => `${one.id} ${signatureOf(one)}`, ({ id }: RequestEvent) => id, signatureOf];
  const alone = keys.reduce((unmatched, keyOf) => {
    const unclaimed = Map.groupBy(
      transcribed.filter((request) => !twins.has(request)),
      keyOf,
    );
    return unmatched.filter((request) => {
      const alike = unclaimed.get(keyOf(request)) ?? [];
      const isSure = (other: RequestEvent): boolean =>
        other.id === request.id && isRandomId(other.id) && alike.length === 1;
      const at = alike.findIndex((other) => isSure(other) || Math.abs(other.at - request.at) < SAME_REQUEST_MS);
      const [twin] = at === -1 ? [] : alike.splice(at, 1);
      if (twin) twins.set(twin, request);
      return !twin;
    });
  }, onWire);
  const merged = transcribed.map((request) => {
    const wire = twins.get(request);
    if (!wire) return request;
    const { usage, tier = request.tier, region = request.region, webSearches } = wire;
    // The searches that a transcript gives a reply for its tool are on the wire as a request of their own.
    return { ...request, usage, tier, region, webSearches };
  });
  return [...merged, ...alone];
}
