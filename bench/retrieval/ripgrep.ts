// The baseline: what an agent gets from ripgrep alone, with three lines around each match, cut to the same budget.
import { rgPath } from '@vscode/ripgrep';
import { execaSync } from 'execa';

const AROUND = 3;
const MATCHES_PER_FILE = 20;
const WORDS = 3;

/** A task's own queries where it has them, else its longest words, with those that look like code first. */
function queriesOf({ queries, prompt }) {
  const rank = (word) => word.length + (/_|.[A-Z]/.test(word) ? 100 : 0);
  const words = new Set(prompt.replace('Add a regression test.', '').match(/\w{3,}/g));
  return queries ?? [...words].sort((a, b) => rank(b) - rank(a)).slice(0, WORDS);
}

/** Runs of adjacent lines, with the files that match most first. */
function blocksFor(query, root) {
  const args = ['--json', '--fixed-strings', '--sort=path', `-C${AROUND}`, `-m${MATCHES_PER_FILE}`, '-e', query, '.'];
  const { stdout } = execaSync(rgPath, args, { cwd: root, reject: false, maxBuffer: 1 << 30 });
  const blocks = [];
  for (const { type, data } of stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))) {
    if ((type !== 'match' && type !== 'context') || data.lines.text === undefined) continue;
    const [path, line, text] = [data.path.text.slice(2), data.line_number, data.lines.text];
    const last = blocks.at(-1);
    if (last?.path === path && last.endLine === line - 1)
      Object.assign(last, { endLine: line, text: last.text + text });
    else blocks.push({ path, startLine: line, endLine: line, text });
  }
  return [...Map.groupBy(blocks, ({ path }) => path).values()].sort((a, b) => b.length - a.length).flat();
}

/** The queries take turns, so that a common word cannot use up the budget. */
export function ripgrepAnswer(task, count) {
  const turns = queriesOf(task).flatMap((query) =>
    blocksFor(query, task.root)
      .slice(0, 40)
      .map((block, turn) => ({ ...block, turn })),
  );
  const fragments = [];
  let room = task.budget;
  for (const block of turns.sort((a, b) => a.turn - b.turn)) {
    const isSeen = fragments.some(({ path, startLine }) => path === block.path && startLine === block.startLine);
    const tokens = isSeen ? Infinity : count(block.text);
    if (tokens > room) continue;
    fragments.push(block);
    room -= tokens;
  }
  return { fragments, text: fragments.map(({ path, startLine, text }) => `${path}:${startLine}\n${text}`).join('') };
}
