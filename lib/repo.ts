// `toolkit/repo`: one function for each `repo` command, with the grammars that the package ships.
import { fileURLToPath } from 'node:url';
import * as repo from '../packs/graph/repo/index.ts';

export type * from '../packs/graph/repo/index.ts';

function withGrammars<Options extends repo.RepoOptions, Answer>(
  command: (options: Options) => Promise<Answer>,
): (options: Options) => Promise<Answer> {
  const shipped = fileURLToPath(new URL('vendor', import.meta.url));
  return (options) => command({ ...options, grammars: options?.grammars ?? shipped });
}

export const repoExport: typeof repo.repoExport = withGrammars(repo.repoExport);
export const repoAnalyze: typeof repo.repoAnalyze = withGrammars(repo.repoAnalyze);
export const repoContext: typeof repo.repoContext = withGrammars(repo.repoContext);
export const repoHandoff: typeof repo.repoHandoff = withGrammars(repo.repoHandoff);
export const repoCockpit: typeof repo.repoCockpit = withGrammars(repo.repoCockpit);
export const repoBaseline: typeof repo.repoBaseline = withGrammars(repo.repoBaseline);
export const repoGate: typeof repo.repoGate = withGrammars(repo.repoGate);
