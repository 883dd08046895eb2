import { fstatSync } from 'node:fs';
import { Home } from '../../core/system/home.ts';
import { drawStatusLine } from '../statusline/draw.ts';
import { INPUT_DEADLINE_MS, readInput, writeOutput } from '../stdio.ts';

/** Draws the line for the payload on stdin. It exits 0 whatever that holds, or the host would blank the user's too. */
export async function runStatusLine(): Promise<void> {
  if (fstatSync(0).isCharacterDevice()) return (await import('../statusline/explain.ts')).explainStatusLine();
  const { text } = await drawStatusLine(await readInput(INPUT_DEADLINE_MS), Home.locate(), process.env);
  if (text) writeOutput(`${text}\n`);
  process.exit(0);
}
