import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { stringsOf, wordsOf } from '../quotes.ts';

const CALLS_THAT_QUOTE = 3;

/** A quote is a word of a result that appears nowhere earlier, and is in the input of one of the next three calls. */
function withQuotes(events) {
  const seen = new Set();
  const results = [];
  let open = [];
  for (const event of events) {
    const text = event.type === 'call' ? stringsOf(JSON.parse(event.input)) : (event.delivered ?? event.text ?? '');
    const words = wordsOf(text);
    if (event.type === 'call') {
      for (const { fresh, quotes } of open) for (const word of fresh.intersection(words)) quotes.add(word);
      open = open.filter((result) => ++result.calls < CALLS_THAT_QUOTE);
    } else if (event.type === 'result') {
      const quotes = new Set();
      open.push({ fresh: words.difference(seen), quotes, calls: 0 });
      results.push({ ...event, quotes });
    }
    for (const word of words) seen.add(word);
  }
  return results;
}

/** Each tool result of the Claude Code sessions under `dir`, once. The session's name decides its half. */
export async function resultsIn(dir) {
  const reader = await transcriptReaders.claude();
  const files = readdirSync(dir, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  const byId = new Map();
  for (const file of files.sort()) {
    // A subagent counts from its own file, and not from the copies that its parent's holds.
    const isOwn = ({ thread }) => !thread.agent || basename(file).startsWith('agent-');
    for (const result of withQuotes([...reader.read(join(dir, file))].filter(isOwn))) {
      const session = /([^/\\]+?)(?:\.jsonl$|[/\\]subagents)/.exec(file)[1];
      const heldOut = createHash('sha256').update(session).digest()[0] % 2 === 1;
      if (!byId.has(result.call.id)) byId.set(result.call.id, { ...result, heldOut });
    }
  }
  return [...byId.values()];
}
