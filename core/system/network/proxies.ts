import { resolve } from 'node:path';
import * as v from 'valibot';
import { net } from '../builtins.ts';
import type { Env } from '../home.ts';

export const NetworkSchema = v.object({
  /** The corporate proxy for each scheme, and the hosts that are reached without it. */
  httpProxy: v.optional(v.string()),
  httpsProxy: v.optional(v.string()),
  noProxy: v.optional(v.string()),
  /** PEM files of the certificate authorities to trust besides the usual ones. */
  caFiles: v.optional(v.array(v.string()), []),
});

export type Network = v.InferOutput<typeof NetworkSchema>;

function variable(env: Env, name: string): string | undefined {
  return env[name.toLowerCase()] || env[name] || undefined;
}

/** How a program reaches the network, from the usual variables and those that name its certificate files. */
export function networkOf(env: Env, caVariables: readonly string[]): Network {
  const proxy = (name: string): string | undefined => {
    const url = variable(env, name) ?? variable(env, 'ALL_PROXY');
    return url && !url.includes('://') ? `http://${url}` : url;
  };
  return {
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: variable(env, 'NO_PROXY'),
    caFiles: [...new Set(caVariables.flatMap((name) => (env[name] ? resolve(env[name]) : [])))],
  };
}

export function isHttpProxy(proxy: string): boolean {
  return /^https?:\/\//i.test(proxy);
}

/** The corporate proxy for this address, unless it is exempt. */
export function proxyFor(url: URL, { httpProxy, httpsProxy, noProxy = '' }: Network): string | undefined {
  const isExempt = noProxy.split(/[\s,]+/).some((entry) => entry !== '' && exempts(entry.toLowerCase(), url));
  return isExempt ? undefined : url.protocol === 'https:' ? httpsProxy : httpProxy;
}

/** As curl and the hosts read `NO_PROXY`. Node's own reading has no subnets, and no names under a bare domain. */
function exempts(entry: string, url: URL): boolean {
  const { isIP } = net();
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [, base = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
  if (isIP(base)) return isIP(host) === isIP(base) && inSubnet(host, base, bits);
  const [, name = '', port] = /^(?:\*?\.)?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  return name === '*' || host === name || host.endsWith(`.${name}`);
}

function inSubnet(address: string, base: string, bits: string | undefined): boolean {
  const { BlockList, isIP } = net();
  const [family, width] = isIP(base) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const subnet = new BlockList();
  subnet.addSubnet(base, Math.min(Number(bits ?? width), width), family);
  return subnet.check(address, family);
}
