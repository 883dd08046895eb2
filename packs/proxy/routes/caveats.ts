import type { ProxyState } from '../../../core/installation/proxy.ts';
import { hostNamed } from '../../../hosts/registry.ts';

/** What the user should know before base URLs change. An address is shown without its path or password. */
export async function caveatsOf(was: ProxyState | undefined, now: ProxyState | undefined): Promise<string[]> {
  const lines: string[] = [];
  for (const { id, host, provider, upstream, paused } of now?.routes ?? []) {
    if (paused) lines.push(`${hostNamed(host).title}: Not served for now, because ${paused}.`);
    if (was?.routes.some((route) => route.id === id && route.upstream === upstream)) continue;
    const { title, routing } = hostNamed(host);
    const target = upstream ? new URL(upstream).origin : "that provider's own address";
    const notes = [`Requests for ${provider} are sent on to ${target}.`, ...((await routing?.())?.costs ?? [])];
    lines.push(...notes.map((note) => `${title}: ${note}`));
  }
  for (const { host, reason } of now?.declined ?? []) {
    if (was?.declined.some((known) => known.reason === reason)) continue;
    lines.push(`${hostNamed(host).title}: Not served, because ${reason}.`);
  }
  for (const { host } of now ? [] : (was?.routes ?? [])) {
    const { title, routing } = hostNamed(host);
    const { followsChanges, leavesBaseUrl } = (await routing?.()) ?? {};
    if (!followsChanges && !leavesBaseUrl) lines.push(`${title}: Open sessions lose their model until restarted.`);
  }
  return [...new Set(lines)];
}
