import { posix } from 'node:path';
import { sum } from '../../../../core/sum.ts';
import { type Role, roleOf } from '../../files/role.ts';
import { linesOf } from '../../files/text.ts';
import { termsOf } from '../../index/terms.ts';
import { rarity, saturated } from '../../retrieve/match.ts';
import { type ParsedTask, readTask } from '../../retrieve/task.ts';
import { WEIGHTS } from '../../retrieve/weights.ts';
import { greatest } from '../figures.ts';
import type { GitHistory } from '../git/history.ts';
import type { InventoryFile } from '../receipts/inventory.ts';

const FRONT_DOOR = /^(?:readme(?:\.(?:md|rst|txt))?|agents\.md|architecture\.md)$/i;
const MANIFEST = /^(?:package\.json|cargo\.toml|go\.mod|pyproject\.toml|pom\.xml|composer\.json|gemfile)$/i;
const TOOL_CONFIG = /\.config\.\w+$|(?:^|\/)\./;
const ENTRY = /^(?:index|main|lib|mod|app|cli|__init__|__main__)\.\w+$/;
const BY_ROLE: Record<Role, number> = {
  source: 3,
  prose: 1.5,
  other: 1,
  example: 1,
  test: 0.8,
  history: 0.3,
  vendored: 0,
};

function roleFor({ path, kind }: InventoryFile): Role {
  return kind === 'test' ? kind : TOOL_CONFIG.test(path) ? 'other' : roleOf(path);
}

/** With no task: the README, then source, and of that first what is near the top and changes often. All are below 10. */
export function basePriorityOf(file: InventoryFile, history: GitHistory | undefined): number {
  const { path } = file;
  if (FRONT_DOOR.test(path)) return 9;
  const role = roleFor(file);
  const activity = Math.log1p(history?.churn.get(path)?.commits ?? 0) / Math.log1p(history?.window.commits || 1);
  const entry = role === 'source' && ENTRY.test(posix.basename(path)) ? 0.2 : 0;
  return (MANIFEST.test(path) ? 3 : BY_ROLE[role]) + 2 * activity + entry + 1 / path.split('/').length;
}

interface Document {
  file: InventoryFile;
  length: number;
  counts: Map<string, number>;
  inPath: Set<string>;
}

/** BM25 over whole files and their paths, with the graph's terms and weights. It keeps only the task's terms. */
export class Relevance {
  private readonly task: ParsedTask;
  private readonly documents: Document[] = [];

  constructor(task: string) {
    this.task = readTask(task);
  }

  add(file: InventoryFile, text: string): void {
    const counts = new Map<string, number>();
    let length = 0;
    for (const line of linesOf(text)) {
      for (const term of termsOf(line)) {
        length++;
        if (this.task.terms.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
      }
    }
    this.documents.push({ file, length, counts, inPath: new Set(termsOf(file.path)) });
  }

  /** By path. A file that shares no word with the task has 0. */
  scores(): Map<string, number> {
    const { documents, task } = this;
    const meanLength = sum(documents, ({ length }) => length) / documents.length || 1;
    const worthIn = (field: 'counts' | 'inPath'): [string, number][] =>
      [...task.terms].map(([term, weight]) => [
        term,
        weight * rarity(documents.filter((each) => each[field].has(term)).length, documents.length),
      ]);
    const [inText, inPaths] = [worthIn('counts'), worthIn('inPath')];
    const raw = documents.map(({ file, length, counts, inPath }) => ({
      file,
      text: sum(
        inText,
        ([term, worth]) => worth * saturated(counts.get(term) ?? 0, length / meanLength, WEIGHTS.fileLengthNorm),
      ),
      name: sum(inPaths, ([term, worth]) => (inPath.has(term) ? worth : 0)),
    }));
    const [bestText, bestName] = [greatest(raw, ({ text }) => text) || 1, greatest(raw, ({ name }) => name) || 1];
    const damping: Partial<Record<Role, number>> = {
      source: 1,
      test: task.wantsTests ? 1 : WEIGHTS.test,
      prose: task.wantsProse ? 1 : WEIGHTS.prose,
    };
    return new Map(
      raw.map(({ file, text, name }) => {
        const isNamed = task.paths.some((path) => `/${file.path}`.endsWith(`/${path}`));
        const byWords =
          (text / bestText + (WEIGHTS.inPath * name) / bestName / 2) * (damping[roleFor(file)] ?? WEIGHTS.example);
        return [file.path, byWords + (isNamed ? WEIGHTS.pathGiven : 0)];
      }),
    );
  }
}
