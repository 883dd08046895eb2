import { projectRuleFiles, projectRuleFolder, ruleFilesIn } from '../../../../core/config/trust.ts';
import type { PackContext } from '../../../../core/session/context.ts';
import { keepFresh } from '../../../../core/system/files/fresh.ts';
import type { RuleBook } from './read.ts';

type Place = Pick<PackContext, 'home' | 'project'>;

/** The project's come first, since the first rule that matches is the one that applies. */
export function ruleFolders({ home, project }: Place): [project: string, user: string] {
  return [projectRuleFolder(project), home.folder('packs', 'hooks', 'rules')];
}

/** The files in force: the project's that the user has trusted as they are, and the user's own. */
export function ruleFiles(place: Place): [project: string[], user: string[]] {
  const trusted = projectRuleFiles(place.home, place.project).filter(({ isTrusted }) => isTrusted);
  return [trusted.map(({ path }) => path), ruleFilesIn(ruleFolders(place)[1])];
}

/** The rules as they stand at each call. The pattern engine is loaded only if there is a rule file. */
export function watchRules(place: Place): () => Promise<RuleBook> {
  let watched: { key: string; read: () => RuleBook } | undefined;
  return async () => {
    const files = ruleFiles(place).flat();
    if (files.length === 0) return { rules: [], problems: [] };
    const key = files.join('\n');
    if (watched?.key !== key) {
      const { readRules } = await import('./read.ts');
      watched = { key, read: keepFresh(files, () => readRules(files)) };
    }
    return watched.read();
  };
}
