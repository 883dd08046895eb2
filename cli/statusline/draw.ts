import type { Env, Home } from '../../core/system/home.ts';
import { decodeText } from '../../core/text/decode.ts';
import { hosts } from '../../hosts/registry.ts';
import type { SessionStatus } from '../../hosts/status-line.ts';
import { keptLine } from './kept.ts';
import { drawLine } from './line.ts';
import { type ShownSaving, savingOf } from './saving.ts';

export interface DrawnStatusLine {
  /** The user's own line, and ours below it. */
  text: string;
  status?: SessionStatus;
  saving?: ShownSaving;
}

function parsed(payload: Buffer): unknown {
  try {
    return JSON.parse(decodeText(payload).trim());
  } catch {
    return undefined;
  }
}

/** The user's own line is shown even for a payload that we cannot read. */
export async function drawStatusLine(payload: Buffer, home: Home, env: Env): Promise<DrawnStatusLine> {
  const data = parsed(payload);
  const lines = await Promise.all(Object.values(hosts).flatMap((host) => host.statusLine?.() ?? []));
  const readings = lines.map((host) => ({ host, status: host.read(data) }));
  const { host, status } = readings.find((reading) => reading.status) ?? readings[0] ?? {};
  const theirs = host ? await keptLine(host, payload, env) : '';
  if (!status) return { text: theirs };
  const now = Date.now();
  const saving = savingOf(home, status, now);
  const columns = Number(env.COLUMNS) || Number.POSITIVE_INFINITY;
  const ours = drawLine(status, saving, { now, columns, coloured: !env.NO_COLOR });
  // A colour that their line leaves open is not to run on into ours.
  const closed = theirs.includes('\x1b[') ? `${theirs}\x1b[0m` : theirs;
  return { text: [closed, ours].filter(Boolean).join('\n'), status, saving };
}
