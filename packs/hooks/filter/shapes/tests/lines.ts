import { startingWithAny, untagged, wholeLineOf } from '../line-start.ts';
import { withoutEscapes } from '../terminal.ts';

// A line is matched to its end. One that says more, such as a retry or what the test printed, is no plain pass.

export const PASSED = wholeLineOf(
  / {0,40}--- PASS: \S+ \([\d.]+s\)/, // go
  /\{"Time":"[^"]+","Action":"pass","Package":"[^"]+","Test":"[^"]+"(?:,"Elapsed":[\d.]+)?\}/,
  /[^\s:]+::[\w:.-]+(?:\[.{0,300}\])? PASSED(?: +\[ *\d+%\])? */, // pytest
  /(?:\[gw\d+\] )?(?:\[ *\d+%\] )?PASSED [^\s:]+::[\w:.-]+(?:\[.{0,300}\])? */,
  /(?:test \S+(?: - [^.]{1,200})?|test\w* \([\w.]+\)) \.\.\. ok/, // cargo, unittest
  / *PASS \[ *[\d.]+s\] (?:\( *\d+\/\d+\) )?\S+ \S+/, // nextest
  / {2}Passed \S.{0,300} \[(?:< )?\d[\d hms]*\]/, // dotnet
  / {2}Passed [\w+]+(?:\.[\w+]+)+/, // dotnet, with no duration
  /\S+ > .{1,300} PASSED/, // Gradle
  /[│|' ]{0,40}(?:[├└]─|[+']--) .{1,300}\) (?:✔|\[OK\])/, // JUnit console
  /\[ {7}OK \] \S+(?: \(\d+ ms\))?/, // GoogleTest
  / *\d+\/\d+ Test +#\d+: \S+ \.* +Passed +[\d.]+ sec/, // CTest
  /\(pass\) .{1,300} \[[\d.]+m?s\]/, // bun
);

export const PASSED_FILE = wholeLineOf(
  / ?PASS {1,2}(?:\S+ +)?\S+\.[cm]?[jt]sx?(?: \([\d.]+ m?s\))?/, // jest
  / ?[✓✔√] .{0,300}[._](?:test|spec)\.\w+ +\(\d+(?: tests?)?\)(?: [\d.]+m?s)?/, // vitest
  /\S+\.py \.+ +\[ *\d+%\]/,
  /(?:\[INFO\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: [\d.]+ s(?:ec)?(?: -+ in \S+)?/, // Surefire
);

/** A line with coverage stays, since the figure was asked for. So does a package that has no tests, or ran none. */
export const PASSED_PACKAGE = wholeLineOf(/ok\s+\S+\s+(?:\(cached\)|[\d.]+s)/);

/** Scripts print these too, so they count only where the rest of the output shows a test runner. */
export const TAP_RESULT = /^ {0,40}(not )?ok (\d+)(?: |$)/;
export const TICKED = /^ {0,40}[✓✔√] /;
/** A directive or comment, a file that has more than passes, a second try, or anything after the duration. */
export const REMARK =
  / # (?!time=)|\(\d+ tests? \||\((?:skipped|todo|pending|flaky|retry|repeat)\b|\[(?:skipped|todo|expected fail)|\dms\)? +(?!.*\dm?s\)?$)\S/i;

/** What a runner prints about a test that says nothing of its own: where it started, and how it ended in other words. */
export const GO_JSON_ECHO =
  /^\{"Time":"[^"]+","Action":"output",[^ ]+"Output":" *(?:=== [A-Z]+ +\S+|--- PASS: \S+ \([\d.]+s\))\\n"\}$/;

export const SUMMARY = startingWithAny(
  / *(?:Tests?|Test Files|Test Suites):? +\d/,
  / *\d+ (?:passing|passed|tests? passed|tests?, \d+ failures?)/,
  /[ℹ#] (?:tests|suites|pass) \d/,
  /=+ \d+ (?:passed|failed)/,
  /test result: /,
  /(?:PASS|FAIL)$/,
  /(?:FAIL\t| *--- (?:FAIL|SKIP): )/,
  / *(?:Duration|Start at|Time:) +\d/,
);

const OTHER = startingWithAny(
  /=== (?:RUN|PAUSE|CONT|NAME) /,
  /\?\s+\S+\s+\[no test files\]$/,
  /ok\s+\S+\s+\S+ \[no tests/,
);

export function isRunnerLine(raw: string): boolean {
  const line = untagged(withoutEscapes(raw));
  return [PASSED, PASSED_FILE, PASSED_PACKAGE, TAP_RESULT, TICKED, SUMMARY, OTHER].some((shape) => shape.test(line));
}
