// `npm run bench -- checkpoints DIR`: at each real compaction in DIR's transcripts, how many of the files that the
// agent touches next are named in what would have been injected.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { DEFAULT_INJECT_TOKENS, inject } from '../../core/kernel/inject.ts';
import { loadTokenCounter } from '../../core/tokens/count.ts';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { CheckpointBuilder } from '../../packs/memory/checkpoint/checkpoint.ts';
import { itemsOf, PREFACE } from '../../packs/memory/checkpoint/render.ts';
import { listed } from '../../packs/memory/recall-items.ts';
import { median, report } from '../figures.ts';

/** "Next" is this many calls that read or edit a file, unless another compaction comes first. */
const NEXT_CALLS = 20;

const [dir] = process.argv.slice(2);
if (!dir) {
  console.error('Usage: npm run bench -- checkpoints DIR');
  process.exit(2);
}
const readers = await Promise.all(Object.values(transcriptReaders).map((load) => load()));
const rules = { budget: DEFAULT_INJECT_TOKENS, loadCounter: loadTokenCounter };
const count = await loadTokenCounter();

/** By time, since a resumed or forked session repeats its parent's. */
const compactions = new Map();
for (const name of readdirSync(dir, { recursive: true })
  .filter((file) => file.endsWith('.jsonl'))
  .sort()) {
  const path = join(dir, name);
  const head = readFileSync(path, 'utf8').slice(0, 65_536);
  const progress = new CheckpointBuilder();
  const touched = new Set();
  let open: { next: string[] } | undefined;
  for (const event of readers.find((reader) => reader.recognises(head))?.read(path) ?? []) {
    if (event.thread.agent) continue;
    progress.add(event);
    const root = event.thread.project;
    if (event.type === 'compaction' && !event.calls) {
      const offer = { from: 'memory/checkpoint', preface: PREFACE, items: itemsOf(progress.checkpoint(root)) };
      open = { root, text: (await inject([offer], rules)).text, before: new Set(touched), next: [] };
      if (touched.size > 0) compactions.set(event.at, open);
    } else if (event.type === 'call' && ['read', 'edit'].includes(event.call.kind) && event.call.subject) {
      const file = resolve(root, event.call.subject);
      touched.add(file);
      if (open && open.next.length < NEXT_CALLS) open.next.push(file);
    }
  }
}

const followed = [...compactions.values()].filter(({ next }) => next.length > 0);
const files = followed.flatMap(({ root, text, before, next }) => {
  const lines = new Set(text.split('\n'));
  return [...new Set(next)].map((file) => ({
    known: before.has(file),
    named: [file, relative(root, file)].some((form) => lines.has(listed(form))),
  }));
});
const share = (some) => (100 * some.filter(({ named }) => named).length) / some.length;
report('compactions followed by work on files', followed.length, '');
report('files touched next', files.length, '');
report('  named in the checkpoint', share(files), '%');
report('those of them that were touched before', files.filter(({ known }) => known).length, '');
report('  named in the checkpoint', share(files.filter(({ known }) => known)), '%', { atLeast: 33.3 });
report('injected, median', median(followed.map(({ text }) => count(text))), 'tokens', {
  atMost: DEFAULT_INJECT_TOKENS,
});
