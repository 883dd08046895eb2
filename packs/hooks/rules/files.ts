import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { keepFresh } from '../../../core/files/fresh.ts';
import type { PackContext } from '../../../core/packs/pack.ts';
import type { RuleBook } from './read.ts';

type Place = Pick<PackContext, 'home' | 'project'>;

/** The project's come first, since the first rule that matches is the one that applies. */
export function ruleFolders({ home, project }: Place): [project: string, user: string] {
  return [join(project, '.toolkit', 'rules'), home.folder('packs', 'hooks', 'rules')];
}

export function ruleFiles(folders: readonly string[]): string[] {
  return folders.filter(existsSync).flatMap((folder) => {
    try {
      const names = readdirSync(folder).filter((name) => /\.toml$/i.test(name));
      return names.sort().map((name) => join(folder, name));
    } catch {
      // Reading it as a file fails too, and names it among the problems.
      return [folder];
    }
  });
}

/** The rules as they stand at each call. The pattern engine is loaded only if there is a rule file. */
export function watchRules(place: Place): () => Promise<RuleBook> {
  const folders = ruleFolders(place);
  let watched: { key: string; read: () => RuleBook } | undefined;
  return async () => {
    const files = ruleFiles(folders);
    if (files.length === 0) return { rules: [], problems: [] };
    const key = files.join('\n');
    if (watched?.key !== key) {
      const { readRules } = await import('./read.ts');
      watched = { key, read: keepFresh(files, () => readRules(files)) };
    }
    return watched.read();
  };
}
