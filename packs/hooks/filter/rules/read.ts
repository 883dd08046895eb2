import { readFileSync, statSync } from 'node:fs';
import { MAX_RULE_FILE_BYTES } from '../../../../core/config/trust.ts';
import { readToml } from '../../../../core/edits/toml/parse.ts';
import { messageOf, nextStepFor } from '../../../../core/errors.ts';
import { isTable } from '../../../../core/text/table.ts';
import { validate } from '../../../../core/text/validate.ts';
import { compileRule, type FilterRule } from './compile.ts';
import { FileSchema, RuleSchema } from './schema.ts';

export interface RuleBook {
  rules: FilterRule[];
  /** Each names a file or a rule that is not in force, and why. */
  problems: string[];
}

function entriesOf(file: string): unknown[] {
  const stat = statSync(file);
  if (!stat.isFile()) throw new Error(`${file} cannot be read as a rule file`);
  if (stat.size > MAX_RULE_FILE_BYTES) throw new Error(`${file} is over 1 MiB, the limit for a rule file`);
  return validate(FileSchema, readToml(readFileSync(file), file), file).rule;
}

function ruleOf(entry: unknown, at: number, file: string, earlier: readonly FilterRule[]): FilterRule {
  const what = `rule ${isTable(entry) && typeof entry.name === 'string' ? `"${entry.name}"` : at + 1} in ${file}`;
  const source = validate(RuleSchema, entry, what);
  try {
    if (earlier.some((rule) => rule.file === file && rule.name === source.name)) throw new Error('its name is taken');
    return compileRule(source, file);
  } catch (cause) {
    throw new Error(`${what} is not valid: ${messageOf(cause)}`, { cause });
  }
}

/** One bad rule leaves the others in force. */
export function readRules(files: readonly string[]): RuleBook {
  const book: RuleBook = { rules: [], problems: [] };
  const attempt = (step: () => unknown): void => {
    try {
      step();
    } catch (error) {
      book.problems.push([messageOf(error), nextStepFor(error)].join(' ').replace(/\.? ?$/, ''));
    }
  };
  for (const file of files) {
    attempt(() => {
      for (const [at, entry] of entriesOf(file).entries()) {
        attempt(() => book.rules.push(ruleOf(entry, at, file, book.rules)));
      }
    });
  }
  return book;
}
