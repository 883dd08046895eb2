import { startingWithAny, untagged } from '../line-start.ts';

// In each pattern, the groups together name the test.

const STARTED = startingWithAny(
  /=== RUN +(\S+)$/, // go
  /\{"Time":"[^"]+","Action":"run","Package":"([^"]+)","Test":"([^"]+)"\}$/,
  / {0,40}# Subtest: (.+)/, // node
  /(?:\[INFO\] )?Running ([\w$]+(?:\.[\w$]+)+|[\w$]+Tests?)$/, // Surefire
  /\[ RUN {6}\] (\S+)$/, // GoogleTest
  / +Start +(\d+): \S+$/, // CTest
  /(\S+ > .{1,300}) STARTED$/, // Gradle
  /([^\s:]+\.py::\S+) ?$/, // pytest in parallel
);

const GOES_ON = startingWithAny(
  /=== (?:PAUSE|CONT|NAME) +(\S+)$/,
  /\{"Time":"[^"]+","Action":"(?:pause|cont)","Package":"([^"]+)","Test":"([^"]+)"\}$/,
);

const ENDED = startingWithAny(
  / {0,40}--- (?:PASS|FAIL|SKIP): (\S+)/,
  /\{"Time":"[^"]+","Action":"(?:pass|fail|skip)","Package":"([^"]+)","Test":"([^"]+)"/,
  / {0,40}(?:not )?ok \d+ - (.+?)(?: # [A-Z]{4}.*)?$/,
  /(?:\[\w+\] )?Tests run: .* in (\S+)$/,
  /\[(?: {7}OK| {2}FAILED | {2}SKIPPED) \] ([^\s,]+)/,
  / *\d+\/\d+ Test +#(\d+): /,
  /(\S+ > .{1,300}) (?:PASSED|FAILED|SKIPPED)$/,
  /\[gw\d+\] (?:\[ *\d+%\] )?[A-Z]+ (\S+)/,
);

const END_OF_PACKAGE = /^(?:ok |FAIL)\s*\t/;

/** The places of the lines that announce one test, and of its outcome if it has one. */
export interface Announced {
  starts: number[];
  end?: number;
}

/** Pairs the tests that a runner announces with their outcomes. A test with no outcome is the one that hangs. */
export function announcedTests(lines: readonly string[]): Announced[] {
  const tests: Announced[] = [];
  const running = new Map<string, Announced>();
  for (const [at, tagged] of lines.entries()) {
    if (tagged.length > 1000) continue;
    const line = untagged(tagged);
    const started = STARTED.exec(line);
    const goesOn = started ? null : GOES_ON.exec(line);
    const match = started ?? goesOn ?? (running.size > 0 ? ENDED.exec(line) : null);
    if (!match) {
      // Another package may have a test of the same name.
      if (running.size > 0 && END_OF_PACKAGE.test(tagged)) running.clear();
      continue;
    }
    // Tasks that run side by side have tags of their own. A CI log's tag holds the time, and so names nothing.
    const name = tagged.slice(0, -line.length).replace(/\S+Z $/, '') + match.slice(1).join('');
    const test = started ? undefined : running.get(name);
    if (test && goesOn) test.starts.push(at);
    else if (test) {
      test.end = at;
      running.delete(name);
    } else if (started || goesOn) {
      const fresh = { starts: [at] };
      tests.push(fresh);
      running.set(name, fresh);
    }
  }
  return tests;
}
