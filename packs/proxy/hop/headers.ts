import type { IncomingMessage } from 'node:http';

const HOP_BY_HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'expect',
];

export type Header = [name: string, value: string];

export function headersOf({ rawHeaders }: IncomingMessage): Header[] {
  return rawHeaders.flatMap((name, at): Header[] => (at % 2 === 0 ? [[name, rawHeaders[at + 1] ?? '']] : []));
}

export function without(headers: readonly Header[], ...names: string[]): Header[] {
  return headers.filter(([name]) => !names.includes(name.toLowerCase()));
}

/** The headers that are meant for the other end, in their order and spelling. */
export function endToEnd(message: IncomingMessage): Header[] {
  const named = (message.headers.connection ?? '').toLowerCase().split(/\s*,\s*/);
  return without(headersOf(message), ...HOP_BY_HOP, ...named);
}

/** Adds values to comma-separated lists, unless they are in them. */
export function withListed(headers: readonly Header[], additions: Record<string, string>): Header[] {
  const result = headers.map((header): Header => [...header]);
  for (const [name, value] of Object.entries(additions)) {
    const lists = result.filter(([given]) => given.toLowerCase() === name);
    if (lists.some(([, list]) => list.split(/\s*,\s*/).includes(value))) continue;
    if (lists[0]) lists[0][1] += `,${value}`;
    else result.push([name, value]);
  }
  return result;
}
