// `keep-warm DIR...`: what keep-alives would add to the compact pack's saving, in points of the bare host's bill.
import { globSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { replayed } from '../closed-loop/replayed.ts';
import { sampleOf } from '../closed-loop/sample.ts';
import { report } from '../figures.ts';
import { withKeepAlives } from './keep-alives.ts';

const dirs = process.argv.slice(2);
if (dirs.length === 0) throw new Error('Usage: npm run bench -- keep-warm DIR...');
const reader = await transcriptReaders.claude();
const recent = await sampleOf(dirs, 'both', mkdtempSync(join(tmpdir(), 'sample-')));
const isClaudes = (file) => reader.recognises(readFileSync(file, 'utf8').slice(0, 65_536));

async function bills(files, most, minutes) {
  const read = (...args) => withKeepAlives([...reader.read(...args)], most, minutes).values();
  const { pricedAs, saved } = await replayed(files, ['compact'], { reader: { ...reader, read } });
  return { bare: pricedAs.costUsd, folded: pricedAs.costUsd - saved.net.costUsd };
}

for (const [set, dir] of dirs.entries()) {
  const samples = {
    'the closed loop’s': { minutes: [60], files: recent.flatMap((one) => (one.set === set ? one.file : [])) },
    all: { minutes: [60, 5], files: globSync(join(dir, '**/*.jsonl')).filter(isClaudes) },
  };
  for (const [name, { minutes, files }] of Object.entries(samples)) {
    const { bare, folded } = await bills(files, 0, 60);
    console.log(`\n${dir}, ${name}: ${files.length} files, $${bare.toFixed(2)} bare and $${folded.toFixed(2)} folded`);
    for (const lifetime of minutes) {
      for (const most of [1, 2]) {
        const warm = await bills(files, most, lifetime);
        report(`up to ${most}, cache of ${lifetime} minutes`, (100 * (folded - warm.folded)) / bare, 'points');
      }
    }
  }
}
