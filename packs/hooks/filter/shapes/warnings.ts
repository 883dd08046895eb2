import { isError } from '../error-lines.ts';
import { dropping, type Filter } from '../filter.ts';

/** gcc, clang, javac and rustc; then linters that name a rule, as ruff and golangci-lint do. */
const WARNING = /(?:^|: )warning(?:\[\w+\])?: (.{1,200})/;
const LINT = /^[^\s:]+:\d+:\d+: (?:([A-Z]{1,4}\d{3,4}) |.{1,300} \(([a-z]\w+)\)$)/;
/** The quoted source, with its gutter and carets. */
const EXCERPT = /^ {0,8}(?:\d+ {1,8})?\|(?: |$)|^\s{0,200}[~^]+$/;
const IN_FULL = 2;

/** Warnings that differ only in the names and numbers that they quote are of one kind. */
function kindOf(line: string): string | undefined {
  if (line.length < 12) return undefined;
  const message = WARNING.exec(line)?.[1];
  if (message !== undefined) return message.replace(/[`'‘"][^`'’"]*[`'’"]|\d+/g, '');
  const [, code, linter] = LINT.exec(line) ?? [];
  return code ?? linter;
}

export const warnings: Filter = {
  name: 'warnings',
  summary: 'the quoted source under a kind of warning that has been shown twice; each message and place stays',
  reads: ['output'],
  apply(lines) {
    if (!lines.some((line) => EXCERPT.test(line))) return undefined;
    const seen = new Map<string, number>();
    let familiar = false;
    return dropping(lines, 'warning excerpt line', (line) => {
      if (familiar && EXCERPT.test(line)) return true;
      const kind = kindOf(line);
      if (kind !== undefined) {
        const times = (seen.get(kind) ?? 0) + 1;
        seen.set(kind, times);
        familiar = times > IN_FULL;
      } else if (familiar && (line === '' || (!/^ *--> /.test(line) && isError(line)))) familiar = false;
      return false;
    });
  },
};
