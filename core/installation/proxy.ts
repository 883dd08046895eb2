import { join } from 'node:path';
import * as v from 'valibot';
import { NetworkSchema } from '../system/network/proxies.ts';

/** How one host reached one provider before the proxy was installed. The proxy forwards the same way. */
export const RouteSchema = v.object({
  /** Its part of our URL. */
  id: v.string(),
  host: v.string(),
  /** The host's config files, by role. */
  paths: v.record(v.string(), v.string()),
  /** The host's own name for the provider. */
  provider: v.string(),
  /** The user's base URL. Absent where the host used the provider's own. */
  upstream: v.optional(v.string()),
  /** `upstream` came from the shell or a weaker setting, and not from the file that we edit. */
  fromShell: v.optional(v.boolean(), false),
  ...NetworkSchema.entries,
  /** The user's own value of the host's setting for a CA file, which ours has replaced. */
  caSetting: v.optional(v.string()),
  /** Other settings that the host needs beside a base URL. */
  companions: v.optional(v.record(v.string(), v.string()), {}),
  /** Why the host goes straight to its upstream for now. The route is taken up again when the cause has gone. */
  paused: v.optional(v.string()),
});

/** Where the proxy listens, and which base URLs it stands in for. */
export const ProxyStateSchema = v.object({
  port: v.number(),
  /** Part of the base URL, so that only what can read the host's config can call it. */
  token: v.string(),
  /** Never leaves the data dir. With it the listener proves that it is ours. */
  secret: v.string(),
  /** The folder of its certificate. Absent where the installed version speaks no TLS. */
  tlsDir: v.optional(v.string()),
  /** Hosts are pointed straight at their upstreams: toolkit is off, or the pack is on its way out. */
  bypassed: v.optional(v.boolean(), false),
  routes: v.array(RouteSchema),
  declined: v.array(v.object({ host: v.string(), reason: v.string() })),
});

export type Route = v.InferOutput<typeof RouteSchema>;
export type ProxyState = v.InferOutput<typeof ProxyStateSchema>;

/** The start of the daemon's pid file in `run/`. */
export const DAEMON_ROLE = 'proxy on';

const OUR_URL = /^https?:\/\/127\.0\.0\.1:(\d+)\/toolkit\/([0-9a-f]{32})\/[\w.-]+$/;

const TRUST_FILE_ENDING = '.toolkit.pem';

/** How a host reaches the proxy. */
export interface ProxyAddress {
  url: string;
  /** The certificates that the host is to trust, ours among them. Absent for plain HTTP. */
  trustFile?: string;
}

/** Plain HTTP, which the listener also answers. Hosts get the address in `accessOf`. */
export function baseUrlOf({ port, token }: Pick<ProxyState, 'port' | 'token'>, route: Pick<Route, 'id'>): string {
  return `http://127.0.0.1:${port}/toolkit/${token}/${route.id}`;
}

/** Over TLS a host sends nothing to a program that has taken our port. */
export function accessOf(proxy: ProxyState, route: Pick<Route, 'id'>): ProxyAddress {
  const url = baseUrlOf(proxy, route);
  if (!proxy.tlsDir) return { url };
  return { url: url.replace('http:', 'https:'), trustFile: join(proxy.tlsDir, route.id + TRUST_FILE_ENDING) };
}

/** A host passes its variables on to commands, so ours can come back to us as if they were the user's. */
export function isTrustFile(path: string | undefined): boolean {
  return path?.endsWith(TRUST_FILE_ENDING) ?? false;
}

/** Recognises a base URL of this or an earlier installation, which must never become an upstream. */
export function ownUrl(url: string | undefined): Pick<ProxyState, 'port' | 'token'> | undefined {
  const [, port, token] = OUR_URL.exec(url ?? '') ?? [];
  return token ? { port: Number(port), token } : undefined;
}
