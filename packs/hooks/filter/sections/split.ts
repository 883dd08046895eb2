import type { OutputKind } from '../command/output-kind.ts';
import type { CommandStep } from '../command/steps.ts';
import { withoutEscapes } from '../shapes/terminal.ts';
import { isRunnerLine } from '../shapes/tests/lines.ts';
import { announcedTests } from '../shapes/tests/starts.ts';
import { aroundExpectations } from './expectations.ts';
import { holdsHunk, hunkTracker } from './hunks.ts';
import { type Section, sectionsBy } from './section.ts';

/** Each costs a pass over the output. */
const MAX_MARKERS = 24;
const LABELLED_LINE = /^(?:[^\s:]{1,300}:|\d+-|[^\s:]{1,300}?-\d+-|--$)/;
const DIAGNOSTIC = /^[^\s:]+:\d+:(?:\d+: | (?:fatal )?(?:error|warning|note)\b)/;
const STATUS_HEADING = /^(?:On branch |HEAD detached )/;

interface Part {
  prints: OutputKind[];
  lines: string[];
}

/**
 * Divides a compound command's output at the lines that it echoes. A marker counts only if the output holds it
 * exactly as often as the command echoes it, since a printed file may hold the same line.
 */
function partsOf(lines: string[], steps: readonly CommandStep[]): Part[] {
  const markers = steps.flatMap((step) => (typeof step === 'string' ? [] : step.marker)).slice(0, MAX_MARKERS + 1);
  const places = new Map<string, number[]>();
  for (const marker of markers.length > MAX_MARKERS ? [] : new Set(markers)) {
    const found: number[] = [];
    for (const [at, line] of lines.entries()) if (line.endsWith(marker)) found.push(at);
    if (found.length === markers.filter((other) => other === marker).length) places.set(marker, found);
  }
  const parts: Part[] = [];
  let prints: OutputKind[] = [];
  let start = 0;
  for (const step of steps) {
    if (typeof step === 'string') {
      prints.push(step);
      continue;
    }
    const at = places.get(step.marker)?.shift();
    if (at === undefined || at < start || lines[at] !== step.marker) continue;
    parts.push({ prints, lines: lines.slice(start, at) }, { prints: ['content'], lines: [step.marker] });
    prints = [];
    start = at + 1;
  }
  return [...parts, { prints, lines: lines.slice(start) }];
}

/** A whole file of code neither starts nor ends with a test runner's lines, so those belong to the command beside it. */
function aroundSource({ prints, lines }: Part): Section[] {
  const isCode = (line: string): boolean => line !== '' && !isRunnerLine(line);
  const first = prints[0] === 'output' ? lines.findIndex(isCode) : 0;
  const last = prints.at(-1) === 'output' ? lines.findLastIndex(isCode) : lines.length;
  return sectionsBy(lines, (line, at) => ((at >= first && at <= last) || line === '' ? 'verbatim' : 'output'));
}

function sectionsOfPart(part: Part): Section[] {
  const { lines } = part;
  const prints = new Set(part.prints);
  const only = (kind: OutputKind): boolean => prints.size === 1 && prints.has(kind);
  if (prints.has('source') && prints.has('output') && prints.size === 2) return aroundSource(part);
  if (prints.has('content') || prints.has('source') || only('diff')) return [{ kind: 'verbatim', lines }];
  if (only('matches')) return [{ kind: 'matches', lines }];
  const rest = prints.has('status') || lines.some((line) => STATUS_HEADING.test(line)) ? 'status' : 'output';
  const inDiff = lines.some(holdsHunk) ? hunkTracker() : undefined;
  const searched = prints.has('matches');
  if (!inDiff && !searched) return [{ kind: rest, lines }];
  return sectionsBy(lines, (line) => {
    if (inDiff?.(line)) return 'verbatim';
    if (!searched || !LABELLED_LINE.test(line)) return rest;
    return DIAGNOSTIC.test(line) ? 'verbatim' : 'matches';
  });
}

/** A test's start stays if its outcome is in a later section. Without that outcome, it would seem never to have ended. */
function aroundLateOutcomes(sections: Section[]): Section[] {
  const owners = sections.flatMap((section) => section.lines.map(() => section));
  const tests = announcedTests(sections.flatMap(({ lines }) => lines.map(withoutEscapes)));
  const late = new Set(
    tests.flatMap(({ starts: [start = 0], end = start }) => (owners[start] === owners[end] ? [] : end)),
  );
  if (late.size === 0) return sections;
  let at = 0;
  return sections.flatMap(({ kind, lines }) => sectionsBy(lines, () => (late.has(at++) ? 'verbatim' : kind)));
}

/**
 * Where file content cannot be told from the output around it, all of it is verbatim. A user who writes a rule for a
 * command knows its output, so `forRule` sets nothing else apart.
 */
export function splitSections(
  lines: string[],
  all: readonly CommandStep[],
  { forRule }: { forRule: boolean },
): Section[] {
  const steps = all.map((step) => (step !== 'rows' ? step : forRule ? 'output' : 'content'));
  const kinds = new Set(steps.filter((step) => typeof step === 'string'));
  const parts = kinds.size > 1 ? partsOf(lines, steps) : [{ prints: [...kinds], lines }];
  const sections = parts.filter((part) => part.lines.length > 0).flatMap(sectionsOfPart);
  if (forRule) return sections;
  const finer = sections.flatMap(aroundExpectations);
  return finer.length > 1 ? aroundLateOutcomes(finer) : finer;
}
