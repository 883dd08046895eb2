// `toolkit/repo`: one function for each `repo` command, with the grammars that the package ships.
import { fileURLToPath } from 'node:url';
import {
  repoAnalyze as analyze,
  repoBaseline as baseline,
  repoCockpit as cockpit,
  repoContext as context,
  repoExport as exportRepo,
  repoGate as gate,
  repoHandoff as handoff,
  type RepoOptions,
} from '../packs/graph/index.ts';

export type * from '../packs/graph/index.ts';

function withGrammars<Options extends RepoOptions, Answer>(
  command: (options: Options) => Promise<Answer>,
): (options: Options) => Promise<Answer> {
  const shipped = fileURLToPath(new URL('vendor', import.meta.url));
  return (options) => command({ ...options, grammars: options?.grammars ?? shipped });
}

export const repoExport: typeof exportRepo = withGrammars(exportRepo);
export const repoAnalyze: typeof analyze = withGrammars(analyze);
export const repoContext: typeof context = withGrammars(context);
export const repoHandoff: typeof handoff = withGrammars(handoff);
export const repoCockpit: typeof cockpit = withGrammars(cockpit);
export const repoBaseline: typeof baseline = withGrammars(baseline);
export const repoGate: typeof gate = withGrammars(gate);
