// Reads strace's log for what reached beyond loopback, and for what was written.
import { createReadStream } from 'node:fs';
import { BlockList, isIPv6 } from 'node:net';
import { isAbsolute, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const LINE = /^\d+\s+(\d+\.\d+) (\w+)\((.*)/;
const ADDRESS = /sin6?_port=htons\((\d+)\),[^{}]*?inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"/g;
const RESOLVER_SOCKET = /sun_path="([^"]*(?:systemd\/resolve|avahi)[^"]*)"/;
const LOOKUP_PORTS = ['53', '853', '5353', '5355'];
/** A path, after the folder that it is relative to. */
const PATH = /(?:<([^>]*)>, )?"((?:[^"\\]|\\.)*)"/g;

const local = new BlockList();
local.addSubnet('127.0.0.0', 8);
local.addAddress('0.0.0.0');
local.addAddress('::', 'ipv6');
local.addAddress('::1', 'ipv6');

export interface TraceEvent {
  /** Milliseconds since 1970. */
  at: number;
  kind: 'start' | 'contact' | 'write';
  what: string;
}

function contactsIn(call: string, args: string): string[] {
  const resolver = args.match(RESOLVER_SOCKET)?.[1];
  if (resolver) return [`a name lookup at ${resolver}`];
  return [...args.matchAll(ADDRESS)].flatMap(([, port = '', address = '']) => {
    const where = `${address} port ${port}`;
    // A resolver on loopback passes the question on.
    if (LOOKUP_PORTS.includes(port)) return `a name lookup at ${where}`;
    if (local.check(address, isIPv6(address) ? 'ipv6' : 'ipv4')) return [];
    return call === 'connect' ? `a connection to ${where}` : `a send to ${where}`;
  });
}

/** strace writes bytes outside ASCII in octal. */
function unescaped(text: string): string {
  const bytes = text.replace(/\\([0-7]{1,3}|.)/g, (_, code: string) =>
    /^\d/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : code,
  );
  return Buffer.from(bytes, 'latin1').toString();
}

function writtenBy(call: string, args: string): string[] {
  if (call.startsWith('open') && !/O_(?:WRONLY|RDWR|CREAT)/.test(args)) return [];
  const [, folder = '', name = ''] = [...args.matchAll(PATH)].at(-1) ?? [];
  return isAbsolute(name) || folder ? [resolve(unescaped(folder), unescaped(name))] : [];
}

export function eventsIn(line: string): TraceEvent[] {
  const [, seconds, call = '', args = ''] = line.match(LINE) ?? [];
  if (!seconds) return [];
  const at = Number(seconds) * 1000;
  if (call === 'execve') return [{ at, kind: 'start', what: '' }];
  const isNetwork = call === 'connect' || call.startsWith('send');
  const found = isNetwork ? contactsIn(call, args) : writtenBy(call, args);
  return found.map((what) => ({ at, kind: isNetwork ? 'contact' : 'write', what }));
}

export async function readTrace(file: string): Promise<TraceEvent[]> {
  const events: TraceEvent[] = [];
  for await (const line of createInterface({ input: createReadStream(file) })) events.push(...eventsIn(line));
  return events;
}
