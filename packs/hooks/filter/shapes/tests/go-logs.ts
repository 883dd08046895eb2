import { errorsWithDetail } from '../../error-lines.ts';

const STARTED = /^=== (?:RUN|CONT|NAME) +([^\s/]+)/;
const ENDED = /^ *--- (PASS|FAIL|SKIP): ([^\s/]+)/;
/** Whoever runs fewer tests with -v is probably after what they print. */
const MANY = 8;

/** The places of the lines that passing tests logged in a large run of `go test -v`, except for errors. */
export function logsOfPassingGoTests(lines: readonly string[]): number[] {
  const verdicts = new Map<string, boolean>();
  for (const line of lines) {
    const [, verdict, name] = line.startsWith('--- ') ? (ENDED.exec(line) ?? []) : [];
    if (name) verdicts.set(name, verdict === 'PASS' && verdicts.get(name) !== false);
  }
  if (verdicts.size < MANY) return [];
  const errors = errorsWithDetail(lines.map((line) => (/^(?:=== | *--- )/.test(line) ? '' : line)));
  const places: number[] = [];
  let pending: number[] = [];
  let passed = false;
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('=== ') || ENDED.test(line)) {
      // Only lines that the runner's own lines enclose are surely a test's.
      for (const place of pending) places.push(place);
      pending = [];
      passed = verdicts.get(STARTED.exec(line)?.[1] ?? '') === true;
    } else if (passed && !errors[at]) pending.push(at);
  }
  return places;
}
