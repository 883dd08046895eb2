import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { report } from '../figures.ts';
import { measured } from '../usage.ts';
import { codeLinesByTree } from './tree-lines.ts';

const COLUMNS = ['code', 'comment', 'blank'];
const SHOWN = 3;

const totalsOf = (counts) => COLUMNS.map((column) => counts.reduce((sum, each) => sum + each[column], 0));
const gapOf = (file) => Math.abs(file.code - file.theirs.code) + Math.abs(file.blank - file.theirs.blank);

/** The largest difference of the code, comment and blank totals, each in percent of the other side's. */
function apart(mine, theirs) {
  return 100 * Math.max(...mine.map((lines, at) => Math.abs(lines - theirs[at]) / Math.max(1, theirs[at])));
}

/** Both count the same files: those that we read and cloc knows, copies included. */
export async function compareLines(box, root, env) {
  const { output: inventory } = await measured(box, box.launcher, ['repo', 'export', '--root', root, '--json'], env);
  const read = inventory.files.filter(({ code }) => code !== undefined);
  const list = join(box.root, 'files.txt');
  writeFileSync(list, read.map(({ path }) => `${join(root, path)}\n`).join(''));
  const args = [
    '--by-file',
    '--json',
    '--quiet',
    '--hide-rate',
    '--skip-uniqueness',
    '--timeout=0',
    `--list-file=${list}`,
  ];
  const { output: cloc } = await measured(box, 'cloc', args, env);
  const both = read.map((file) => ({ ...file, theirs: cloc[join(root, file.path)] })).filter(({ theirs }) => theirs);

  console.log(
    `\nLines of ${basename(root)}, as code/comment/blank. cloc knows ${both.length} of ${read.length} text files.`,
  );
  for (const [language, files] of Map.groupBy(both, (file) => file.language)) {
    const [mine, theirs] = [totalsOf(files), totalsOf(files.map((file) => file.theirs))];
    const name = `${language} ${mine.join('/')}, cloc ${theirs.join('/')}`;
    // It is no language: we know no comments in such files, and count all their text as code.
    if (language === 'Other') {
      console.log(name);
      continue;
    }
    const isNear = apart(mine, theirs) <= 2;
    report(name, apart(mine, theirs), '%', isNear ? { atMost: 2 } : {});
    if (!isNear) await explain(root, files);
  }
}

/** A file's difference counts as explained only if its syntax tree gives exactly our count. */
async function explain(root, files) {
  const differing = files.filter(gapOf).sort((a, b) => gapOf(b) - gapOf(a));
  const explained = new Set();
  for (const [at, file] of differing.entries()) {
    const byTree = await codeLinesByTree(join(root, file.path));
    if (byTree === file.code) explained.add(file);
    if (at < SHOWN)
      console.log(`  code of ${file.path}: ${file.code}, cloc ${file.theirs.code}, syntax tree ${byTree ?? 'none'}`);
  }
  console.log(`  The syntax tree gives our count for ${explained.size} of the ${differing.length} files that differ.`);
  const corrected = totalsOf(files.map((file) => (explained.has(file) ? file : file.theirs)));
  report('  unexplained', apart(totalsOf(files), corrected), '%', { atMost: 2 });
}
