import { startingWithAny, untagged } from '../line-start.ts';
import { withoutEscapes } from '../terminal.ts';

export const PASSED = startingWithAny(
  / {0,40}--- PASS: /, // go
  /\{"Time":"[^"]+","Action":"pass","Package":"[^"]+","Test"/,
  /[^\s:]+::\S.{0,300} PASSED(?: +\[ *\d+%\])? *$/, // pytest
  /(?:\[ *\d+%\] )?PASSED [^\s:]+::/,
  /(?:test|\S+ \().{1,300} \.\.\. ok$/, // cargo, unittest
  / *PASS \[ *[\d.]+s\] /, // nextest
  / {0,40}ok \d+(?: (?!.*# (?:[Ss]kip|SKIP|TODO|todo))|$)/, // TAP: bats, node, prove
  / {2}Passed \S.{0,300} \[(?:< )?\d[\d hms]*\]$/, // dotnet
  / {2}Passed [\w+]+(?:\.[\w+]+)+$/, // dotnet, with no duration
  /\S+ > .{1,300} PASSED$/, // Gradle
  /[│|' ]{0,40}(?:[├└]─|[+']--) .{1,300} (?:✔|\[OK\])$/, // JUnit console
  /\[ {7}OK \] /, // GoogleTest
  / *\d+\/\d+ Test +#\d+: \S+ \.* +Passed /, // CTest
  /\(pass\) /, // bun
);

/** Scripts tick off steps too, so a tick needs a test's duration or file, or a runner's summary near it. */
export const TICKED = startingWithAny(/ {0,40}[✓✔√] /);
export const TEST_TRAIT = /\d ?m?s\)?$|[._](?:test|spec)\.\w/;

export const PASSED_FILE = startingWithAny(
  / ?PASS {1,2}\S/, // jest
  /\S+\.py \.+ +\[ *\d+%\]$/,
  /(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed/, // Surefire
);

/** A line with coverage stays, since the figure was asked for. */
export const PASSED_PACKAGE = startingWithAny(/ok\s+\S+\s+(?:\(cached\)|[\d.]+s)$/);
export const EMPTY_PACKAGE = startingWithAny(/\?\s+\S+\s+\[no test files\]$/, /ok\s+\S+\s+\S+ \[no tests to run\]$/);

/** Says whose output follows, and nothing more. */
export const STARTED = startingWithAny(
  /=== (?:RUN|PAUSE|CONT|NAME) /,
  /\{"Time":"[^"]+","Action":"(?:(?:start|run|pause|cont)"|output",[^ ]+"Output":" *(?:=== |--- PASS))/,
  / {0,40}# Subtest: /,
  /(?:\[INFO\] Running [\w.$]+|Running [\w.$]+Tests?)$/,
  /\[ RUN {6}\] /,
  / +Start +\d+: /,
);

export const PREAMBLE = startingWithAny(
  /(?:cachedir|rootdir|configfile|testpaths|plugins|asyncio|benchmark): /,
  /hypothesis profile /,
  /\.{10,} +\[ *\d+%\]$/,
);

export const SUMMARY = startingWithAny(
  / *(?:Tests?|Test Files|Test Suites):? +\d/,
  / *\d+ (?:passing|passed|tests?, \d+ failures?)/,
  /[ℹ#] (?:tests|pass) \d/,
  /=+ \d+ (?:passed|failed)/,
  /test result: /,
  /(?:PASS|FAIL)$/,
  /(?:FAIL\t| *--- (?:FAIL|SKIP): )/,
  / *(?:Duration|Start at|Time:) +\d/,
);

export function isRunnerLine(raw: string): boolean {
  const line = untagged(withoutEscapes(raw));
  return [PASSED, TICKED, PASSED_FILE, PASSED_PACKAGE, EMPTY_PACKAGE, STARTED, SUMMARY].some((shape) =>
    shape.test(line),
  );
}
