import { ruleFilesIn } from '../../core/config/trust.ts';
import { counted } from '../../core/kernel/text.ts';
import type { Context } from '../../engines/context.ts';
import { type ExampleResult, readRules, ruleFolders, tryExamples } from '../../packs/hooks/index.ts';
import { printable } from '../views/text.ts';

export interface RuleReport {
  passed: boolean;
  rules: { name: string; file: string }[];
  problems: string[];
  examples: ExampleResult[];
}

export async function testRules(context: Context): Promise<RuleReport> {
  // An author tries a rule before trusting it, and examples reach no model.
  const { rules, problems } = readRules(ruleFolders(context).flatMap(ruleFilesIn));
  const examples = tryExamples(rules);
  const passed = problems.length === 0 && examples.every(({ failure }) => failure === undefined);
  return { passed, rules: rules.map(({ name, file }) => ({ name, file })), problems, examples };
}

export function reportLines(context: Context, { rules, problems, examples }: RuleReport): string[] {
  if (rules.length + problems.length === 0) {
    return ['There are no rules. They go in .toml files in:', ...ruleFolders(context).map((folder) => `  ${folder}`)];
  }
  const perRule = rules.flatMap(({ name, file }) => {
    const own = examples.filter((trial) => trial.rule === name && trial.file === file);
    const failed = own.filter(({ failure }) => failure !== undefined);
    if (failed.length === 0) return `ok    ${name}: ${own.length > 0 ? counted(own.length, 'example') : 'no examples'}`;
    return failed.map(({ example, failure }) => `FAIL  ${name} in ${file}, example ${example}: ${failure}`);
  });
  return [...perRule, ...problems.map((problem) => `FAIL  ${problem}`)].map(printable);
}
