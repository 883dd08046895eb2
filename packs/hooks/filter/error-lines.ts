/** A word inside a path or a longer name, as in `errors.go`, does not count. */
const ERROR_WORD =
  /\b(?<![/\\])(?:err(?:or(?:s|ed)?|no)?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|exception|traceback|denied|refused|rejected|cannot|can't|could not|couldn't|unable to|not ok|not found|no such|undefined|invalid|timed out|abort(?:ed|ing)?|killed|critical|severe|conflict|segmentation fault|out of memory)(?![\w/\\]|[.-]\w)/i;
const ERROR_MARK = /[✗✕✘✖×❌●]|E(?<=[a-z]E)(?:rror|xception)(?![\w.])|\*\*\* /;
/** `path:line:column: message` and its relatives, which many compilers print with no word for an error. */
const DIAGNOSTIC = /^\s{0,16}[^\s:(]{1,300}(?::\d+(?::\d+)?|\(\d+,\d+\)): /;
const END_OF_PLACE = /[\d)]: /;
const WARNING = /\bwarn(?:ing)?\b/i;

export function isWarning(line: string): boolean {
  return WARNING.test(line);
}

/** No filter or rule drops or rewrites such a line, unless it is known to be noise: a passing test, say. */
export function isError(line: string): boolean {
  if (line.length < 3) return false;
  // pytest starts each line of a failure with an E.
  if (ERROR_WORD.test(line) || ERROR_MARK.test(line) || line.startsWith('E  ')) return true;
  return END_OF_PLACE.test(line) && DIAGNOSTIC.test(line) && !isWarning(line);
}

const NOT_RUN =
  /\b(?<![/\\.-])(?:skip(?:s|ped|ping)?|ignored|pending|cancell?ed|interrupted|disabled|xfail(?:ed)?|not run|no[- ]sources?|no tests?|up-to-date|from-cache)(?![\w/\\]|[.-]\w)|^\s*[↓○] /i;

/** Says that something was not done. A reader who misses it takes the rest for the whole. */
export function isNotRun(line: string): boolean {
  return NOT_RUN.test(line);
}

const LINES_AFTER_ERROR = 3;
const MAX_DETAIL_LINES = 60;
const DETAIL = /^(?:\s|[-+>] |\d+ +\||Caused by)/;

/** Marks each error with what explains it: the next few lines, and the indented block that follows. */
export function errorsWithDetail(lines: readonly string[]): boolean[] {
  let since = Infinity;
  return lines.map((line) => {
    if (isError(line)) since = 0;
    else if (since < LINES_AFTER_ERROR || (since < MAX_DETAIL_LINES && DETAIL.test(line))) since++;
    else since = Infinity;
    return since !== Infinity;
  });
}
