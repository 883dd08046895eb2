import { homedir } from 'node:os';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { commonDirOf } from '../../../core/system/git/folders.ts';
import { realPathOf } from './root.ts';
import { loadText } from './text.ts';

/** In one folder, the later file overrides the earlier. */
export const IGNORE_FILES: readonly string[] = ['.gitignore', '.ignore'];

/** The rules that apply in one folder, nearest first. `base` is empty or ends in a slash. */
export type IgnoreRules = readonly { base: string; matcher: Ignore }[];

/** Git, too, goes on without a file that it cannot read, and follows no link in a repository. */
function textOf(path: string): string {
  return loadText(path).text ?? '';
}

/** The user's own excludes and the repository's, which lie outside the folders that are walked. */
export function outerIgnoreFiles(root: string): string[] {
  const xdg = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const configs = [join(homedir(), '.gitconfig'), join(xdg, 'config')].map(realPathOf).map(textOf).join('\n');
  const named = /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(configs)?.[1]?.trim();
  const common = commonDirOf(root);
  return [
    named?.replace(/^~/, homedir()) ?? join(xdg, 'ignore'),
    ...(common ? [join(common, 'info', 'exclude')] : []),
  ].map(realPathOf);
}

export function withRules(rules: IgnoreRules, base: string, files: readonly string[]): IgnoreRules {
  const patterns = files.map(textOf).join('\n');
  if (patterns.trim() === '') return rules;
  return [{ base, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) }, ...rules];
}

/** A folder's path ends in a slash. */
export function isIgnored(rules: IgnoreRules, path: string): boolean {
  for (const { base, matcher } of rules) {
    const { ignored, unignored } = matcher.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
