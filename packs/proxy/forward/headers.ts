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
