import { counted, grouped } from '../../../../core/kernel/text.ts';
import { COMPLEX, OFTEN, type RiskSignal, scored } from '../analysis/risk.ts';
import { byScore } from '../figures.ts';
import { codeSpan } from '../output/names.ts';
import type { ChangedFile, Cockpit } from '../receipts/cockpit.ts';

const DEPENDENCIES =
  /(?:^|\/)(?:package\.json|cargo\.toml|go\.mod|pyproject\.toml|requirements[^/]*\.txt|gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.csproj|\.gitmodules)$/i;
const PIPELINE =
  /^\.(?:github\/(?:workflows|actions)\/|gitlab-ci\.yml$|circleci\/)|(?:^|\/)(?:dockerfile|jenkinsfile)$/i;
const SENSITIVE =
  /(?:^|[/._-])(?:auth(?:[nz]|entication|orization)?|crypto|security|permissions?|migrations?)(?:$|[/._-])/i;

/** Every change, in the order to read it, with why. */
export function planOf(changes: readonly ChangedFile[]): Cockpit['plan'] {
  return changes.map((change) => scored(change.path, change.kind, signalsOf(change))).sort(byScore);
}

function signalsOf(change: ChangedFile): RiskSignal[] {
  const { path, status, from, type, kind, added = 0, deleted = 0, mode, secret, complexity, commits = 0 } = change;
  const [worst] = complexity?.risen ?? [];
  const [partner] = change.untouchedPartners ?? [];
  // What is deleted is quicker to read than what is written.
  const size = Math.min(30, 1.5 * Math.sqrt(added + deleted / 4));
  const isEdited = status !== 'renamed' || change.similarity !== 1;
  return [
    secret === 'new' && ['secret', 100, 'now looks like it holds a secret'],
    secret === 'known' && isEdited && ['secret', 20, 'looks like it holds a secret, as it did before'],
    type === 'text' &&
      (added + deleted > 0 || !(from || mode)) && ['size', size, `${status}, +${grouped(added)} −${grouped(deleted)}`],
    type !== 'text' && isEdited && [type, type === 'binary' ? 3 : 10, `${type} ${status}`],
    from !== undefined && ['renamed', 1, `was ${codeSpan(from)}`],
    mode && ['mode', 5, `mode ${mode.before} became ${mode.after}`],
    worst && [
      'complexity',
      Math.min(30, (worst.after - worst.before) / 2 + (worst.after > COMPLEX ? 10 : 0)),
      `${codeSpan(worst.name)} at line ${worst.startLine} has complexity ${worst.after}${worst.before > 0 ? `, up from ${worst.before}` : ''}`,
    ],
    isEdited &&
      commits >= OFTEN && [
        'churn',
        Math.min(15, 2 * Math.sqrt(commits)),
        `changed in ${counted(commits, 'earlier commit')}`,
      ],
    partner !== undefined && ['untouched-partner', 8, `usually changes with ${codeSpan(partner)}`],
    status === 'deleted' && kind === 'test' && ['test-deleted', 30, 'a test is gone'],
    DEPENDENCIES.test(path) && ['dependencies', 10, 'declares dependencies'],
    PIPELINE.test(path) && ['pipeline', 12, 'runs in the build pipeline'],
    isEdited && SENSITIVE.test(path) && ['sensitive', 10, 'its path suggests security or stored data'],
  ];
}
