import { relative } from 'node:path';
import { listed, paint, printable, wrap } from '../cli/views/text.ts';
import { type Config, PROJECT_FILE } from '../core/config/config.ts';
import { projectRuleFiles, type RuleFile, saveTrust, trustRules, trustSettings } from '../core/config/trust.ts';
import { decodeText, readIfPresent } from '../core/system/files/read.ts';
import type { Context } from './context.ts';
import { allSettings } from './settings.ts';

/** What a project brings that takes effect only with the user's trust. */
export interface ProjectContent {
  settings: ReturnType<Config['needingTrust']>;
  rules: RuleFile[];
}

export async function contentOf({ home, project, config }: Context): Promise<ProjectContent> {
  return { settings: config().needingTrust(await allSettings()), rules: projectRuleFiles(home, project) };
}

/** Trusts the content as it was read and shown, even if the files have changed since. */
export function trustContent({ home, project }: Context, { settings, rules }: ProjectContent): void {
  saveTrust(home, project, undefined);
  trustSettings(home, project, Object.fromEntries(settings.map(({ key, value }) => [key, value])));
  trustRules(home, project, rules);
}

/** The keys and the rule files that wait. */
export function waitingIn(project: string, { settings, rules }: ProjectContent): string[] {
  return [
    ...settings.flatMap(({ key, isTrusted }) => (isTrusted ? [] : key)),
    ...rules.flatMap(({ path, isTrusted }) => (isTrusted ? [] : relative(project, path))),
  ];
}

/** For `status` and `doctor`, which name a file that cannot be parsed by themselves. */
export async function untrustedIn(context: Context): Promise<string[]> {
  return waitingIn(context.project, await contentOf(context).catch(() => ({ settings: [], rules: [] })));
}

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
