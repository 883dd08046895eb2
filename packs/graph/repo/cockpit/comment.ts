import { counted, grouped } from '../../../../core/kernel/text.ts';
import { sum } from '../../../../core/sum.ts';
import { roleOf } from '../../files/role.ts';
import { CAUSES } from '../capabilities.ts';
import { markdownMark } from '../output/marks.ts';
import { codeSpan } from '../output/names.ts';
import type { ChangedFile, Cockpit } from '../receipts/cockpit.ts';

const MAX_BULLETS = 8;
const MAX_NAMED = 3;

/** Three bullets are always there: the surface, tests and evidence. The plan fills what the alerts leave of eight. */
export function commentOn(report: Cockpit): string {
  const { changes, plan } = report;
  const secrets = changes.filter(({ secret }) => secret === 'new');
  const first = [
    surface(report),
    ...(secrets.length > 0 ? [`**Possible secret** in ${some(secrets.map(({ path }) => path))}.`] : []),
  ];
  const last = [tests(changes), evidence(report)];
  const steps = plan.slice(0, MAX_BULLETS - first.length - last.length).map(({ path, reasons }, at) => {
    const why = reasons.slice(0, MAX_NAMED).map(({ text }) => text);
    return `**Read ${at === 0 ? 'first' : 'next'}:** ${codeSpan(path)}: ${why.join('; ')}.`;
  });
  return `${markdownMark('cockpit')}\n${[...first, ...steps, ...last].map((bullet) => `- ${bullet}\n`).join('')}`;
}

function some(names: readonly string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).map(codeSpan).join(', ') + (more > 0 ? ` and ${grouped(more)} more` : '');
}

function surface({ surface: { files, added, deleted, renamed, commits, modules }, base, mergeBase }: Cockpit): string {
  const since = `since the merge base with ${codeSpan(base.ref)} (${mergeBase.slice(0, 12)})`;
  if (files === 0) return `**Change:** no file differs ${since}.`;
  const size = `${counted(files, 'file')}${renamed > 0 ? ` (${grouped(renamed)} renamed)` : ''}, +${grouped(added)} −${grouped(deleted)}`;
  return `**Change:** ${size}, in ${counted(commits, 'commit')} ${since}. It touches ${some(modules.map(({ name }) => name))}.`;
}

function tests(changes: readonly ChangedFile[]): string {
  const edited = changes.filter(({ similarity }) => similarity !== 1);
  const code = edited.filter(({ kind, path }) => kind === 'source' && roleOf(path) === 'source').length;
  const all = edited.filter(({ kind }) => kind === 'test');
  const gone = all.filter(({ status }) => status === 'deleted').length;
  if (all.length === 0 && code === 0) return '**Tests:** no source code or test was edited.';
  if (all.length === 0) return `**Tests:** none changed, though ${counted(code, 'source file')} did.`;
  const deleted = gone > 0 ? ` (${grouped(gone)} deleted)` : '';
  return `**Tests:** ${counted(all.length, 'test file')} changed${deleted}, beside ${counted(code, 'source file')}.`;
}

function evidence({ capabilities, history, changes, warnings }: Cockpit): string {
  const measured = changes.flatMap(({ complexity }) => complexity ?? []);
  const growth = sum(measured, ({ before, after }) => after - before);
  const unparsed = warnings.some(({ code }) => ['unparsed', 'syntax-errors', 'no-grammar'].includes(code))
    ? ' (some code was parsed in part, or not at all)'
    : '';
  const syntax =
    capabilities.syntax.status === 'available'
      ? `complexity ${growth < 0 ? '−' : '+'}${grouped(Math.abs(growth))} over ${counted(measured.length, 'parsed file')}${unparsed}`
      : `no complexity, since ${CAUSES[capabilities.syntax.reason]}`;
  const past =
    capabilities.history.status === 'available'
      ? `history of ${history?.stoppedAt === 'limit' ? 'the last ' : ''}${counted(history?.commits ?? 0, 'commit')}`
      : `no history, since ${CAUSES[capabilities.history.reason]}`;
  return `**Evidence:** ${syntax}; ${past}. No test was run.`;
}
