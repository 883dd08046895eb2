// Histories for the compact pack's tests, and a fold of them through the kernel with an archive in memory.
import { hash } from 'node:crypto';
import { editHistory } from '../../core/kernel/edit-history.ts';
import { historyOf } from '../../core/kernel/messages.ts';
import { callOf } from '../../hosts/claude/calls.ts';
import { decideFold } from '../../packs/compact/index.ts';

export const ORIGIN = { host: 'claude', session: 's', project: '/app', model: 'claude-opus-5-6' };
let calls = 0;

export const user = (text, by = 'user') => ({ role: 'user', parts: [{ type: 'text', by, text }] });
export const thought = (bytes = 800) => ({ role: 'assistant', parts: [{ type: 'thinking', bytes }] });
export const answer = (text) => ({ role: 'assistant', parts: [{ type: 'text', by: 'model', text }] });
export const image = (bytes) => ({ type: 'media', mediaType: 'image/png', base64: bytes?.toString('base64') });

/** A call and its result, as two messages. */
export function used(name, input, text, more = {}) {
  const call = callOf(`call_${calls++}`, name, input);
  return [
    { role: 'assistant', parts: [{ type: 'call', call }] },
    { role: 'user', parts: [{ type: 'result', callId: call.id, text, failed: false, ...more }] },
  ];
}

export const ran = (command, text, more) => used('Bash', { command }, text, more);

/** About `bytes` of output with `label` on each line. */
export const output = (label, bytes = 3000) =>
  Array.from({ length: Math.ceil(bytes / (label.length + 12)) }, (_, n) => `${label} is on ${n}`).join('\n');

export const work = (label, count = 6, bytes = 5000) =>
  Array.from({ length: count }, (_, n) => [
    thought(),
    ...ran(`make ${label}-${n}`, output(`${label} ${n}`, bytes)),
  ]).flat();

export const task = (label, ...inside) => [user(`Do ${label}.`), ...inside, ...work(label), answer(`Did ${label}.`)];

export const partsOf = (messages) => messages.flatMap(({ parts }) => parts);
export const textOf = (messages) =>
  partsOf(messages)
    .map((part) => part.text ?? JSON.stringify(part.call?.input) ?? '')
    .join('\n');
export const idsIn = (text) => [...text.matchAll(/expand ([0-9a-f]{10})/g)].map(([, id]) => id);

export class Folder {
  originals = new Map();
  exclude = [];

  fold(messages, request = {}, decide = decideFold) {
    const event = { origin: ORIGIN, messages, trigger: 'prompt', midTask: false, ...request, ...historyOf(messages) };
    const idOf = (content) => hash('sha256', content).slice(0, 10);
    const outcome = editHistory(
      event,
      { pack: 'compact', name: 'fold', decide },
      {
        idOf,
        recall: (id) => this.originals.get(id),
        exclusions: () => ({ entries: this.exclude }),
        archive: (entries) => {
          for (const { id, content } of entries) this.originals.set(id, Buffer.from(content));
        },
      },
    );
    if (outcome.error) throw outcome.error;
    return outcome;
  }

  /** All that an agent can get by following the ids in these messages. */
  reachable(messages) {
    const ids = new Set(idsIn(textOf(messages)));
    for (const id of ids) for (const inner of idsIn(this.originals.get(id).toString())) ids.add(inner);
    return [...ids].map((id) => this.originals.get(id));
  }
}
