// Chooses the recorded conversations to play.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { stepsOf } from './steps.ts';

/** Opus 4.7 and later, which think as much and run as long as today's models do. */
const RECENT_MODEL = /claude-(?:opus-4-[7-9]|[a-z]+-[5-9])/;
const BEFORE_COMPACTION = /^(?=.*"subtype":"compact_boundary")/m;

export const HALVES = ['first', 'second', 'both'];

/**
 * Every second conversation under each of `dirs`, from the shortest up, in order of time. A transcript is cut at its compactions,
 * and each piece is written below `scratch`, so that `replay` can read the very same conversations.
 */
export async function sampleOf(dirs, half, scratch) {
  const reader = await transcriptReaders.claude();
  const found = [];
  for (const [set, dir] of dirs.entries()) {
    mkdirSync(join(scratch, `${set}`), { recursive: true });
    const names = readdirSync(dir, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    for (const name of names.sort()) {
      const transcript = readFileSync(join(dir, name), 'utf8');
      if (!RECENT_MODEL.test(transcript) || !reader.recognises(transcript.slice(0, 65_536))) continue;
      for (const [part, rows] of transcript.split(BEFORE_COMPACTION).entries()) {
        const file = join(scratch, `${set}`, `${basename(name, '.jsonl')}.${part}.jsonl`);
        writeFileSync(file, rows);
        const events = [...reader.read(file)];
        const steps = stepsOf(events.filter(({ thread }) => thread.agent === events[0].thread.agent));
        if (steps.some(({ model }) => RECENT_MODEL.test(model))) found.push({ set, file, steps });
      }
    }
  }
  return found
    .sort((a, b) => b.steps.length - a.steps.length)
    .reverse()
    .filter((_, rank) => half === 'both' || HALVES[rank % 2] === half)
    .sort((a, b) => a.steps[0].at - b.steps[0].at);
}
