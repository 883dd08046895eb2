import { counted, grouped } from '../../../core/kernel/text.ts';
import type { Analysis, Gate } from '../../../packs/graph/index.ts';
import { nameText } from '../../../packs/graph/index.ts';
import { paint, wrap } from '../../views/text.ts';

/** A list that was not measured is not shown: its warning has said why. */
function section<T>(
  title: string,
  entries: readonly T[] | undefined,
  top: number,
  linesOf: (entry: T) => string[],
): string[] {
  if (!entries) return [];
  const size = entries.length === 0 ? ': none' : entries.length > top ? ` (${top} of ${grouped(entries.length)})` : '';
  return ['', paint('bold', title + size), ...entries.slice(0, top).flatMap(linesOf)];
}

const row = (figure: number | string, text: string): string => `${String(figure).padStart(6)}  ${text}`;

export function analysisLines(analysis: Analysis, top: number): string[] {
  const { totals, history, risks, files, hotspots, coupling, highEntropy } = analysis;
  const functions = files
    .flatMap(({ path, complexity }) => complexity?.functions.map((each) => ({ path, ...each })) ?? [])
    .sort((a, b) => b.complexity - a.complexity);
  const past = history
    ? `, and ${history.stoppedAt === 'limit' ? 'the last ' : ''}${counted(history.commits, 'commit')}`
    : '';
  return [
    `${counted(totals.files, 'file')} with ${counted(totals.code, 'line')} of code${past}.`,
    ...section('Risks, by score', risks, top, ({ path, score, reasons }) => [
      row(score, nameText(path)),
      ...wrap(reasons.map(({ text }) => text).join('; '), ' '.repeat(10)),
    ]),
    ...section('Functions, by complexity', functions, top, ({ path, name, startLine, complexity }) => [
      row(complexity, `${nameText(path)}:${startLine} ${nameText(name)}`),
    ]),
    ...section('Hotspots, by commits times complexity', hotspots, top, ({ path, score, commits, complexity }) => [
      row(score, `${nameText(path)} (${commits} × ${complexity})`),
    ]),
    ...section('Files that change together, by shared commits', coupling, top, ({ paths, together }) => [
      row(together, paths.map(nameText).join(' and ')),
    ]),
    ...section('High entropy, in bits per byte', highEntropy, top, ({ path, bitsPerByte }) => [
      row(bitsPerByte.toFixed(2), nameText(path)),
    ]),
  ];
}

const COLOURS = { passed: 'green', failed: 'red', warned: 'yellow', 'missing-allowed': 'yellow' } as const;

export function gateLines({ passed, checks, findings }: Gate): string[] {
  const lines = checks.flatMap(({ rule, status, checked, missing, new: fresh }) => [
    `${paint(COLOURS[status], status)}  ${rule} (${grouped(checked)} checked${missing ? `, ${grouped(missing)} missing` : ''}${fresh ? `, ${grouped(fresh)} not in the baseline` : ''})`,
    ...findings
      .filter((finding) => finding.rule === rule)
      .flatMap(({ id, line, message }) => [`  ${nameText(id)}${line ? ` (line ${line})` : ''}`, `    ${message}`]),
  ]);
  const errors = findings.filter(({ level }) => level === 'error').length;
  return [...lines, passed ? 'The gate passed.' : `The gate failed, with ${counted(errors, 'finding')}.`];
}
