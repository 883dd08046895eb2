import { relative } from 'node:path';
import { PROJECT_FILE } from '../../core/config/config.ts';
import type { RuleFile } from '../../core/config/trust.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { decodeText } from '../../core/text/decode.ts';
import { listed } from '../../core/text/words.ts';
import type { Context } from '../../engines/context.ts';
import type { ProjectContent } from '../../engines/trust.ts';
import { paint, printable, wrap } from './text.ts';

export function waitingLines({ command }: Context, waiting: readonly string[]): string[] {
  if (waiting.length === 0) return [];
  return [
    '',
    `${paint('bold', 'This project')}: ${paint('yellow', 'not trusted')}`,
    ...wrap(`Without effect until you trust it: ${listed(waiting)}.`, '  '),
    `  Read and trust it: ${command('config trust')}`,
  ];
}

/** All that waits, in full, since that is what the user agrees to. */
export function contentLines(project: string, { settings, rules }: ProjectContent): string[] {
  const values = settings.flatMap(({ key, value, isTrusted }) =>
    isTrusted ? [] : `${key} = ${JSON.stringify(value)}`,
  );
  const section = (name: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [paint('bold', printable(name)), ...lines.map((line) => `  ${printable(line)}`)] : [];
  const linesOf = ({ path, digest }: RuleFile): string[] =>
    digest
      ? decodeText(readIfPresent(path) ?? Buffer.alloc(0))
          .trimEnd()
          .split(/\r?\n/)
      : ['(cannot be read as rules)'];
  return [
    ...section(PROJECT_FILE, values),
    ...rules.flatMap((file) => (file.isTrusted ? [] : section(relative(project, file.path), linesOf(file)))),
  ];
}
