import { counted } from '../../../core/kernel/text.ts';
import { sentence } from '../../../core/text/words.ts';
import { type BenchRun, chargedIn, isScored, pendingIn, type Results } from '../../../engines/abtest/results.ts';
import type { Figure } from '../../../engines/abtest/score/figures.ts';
import type { ArmComparison, ArmReport, BenchReport } from '../../../engines/abtest/score/report.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { dollars, percent } from '../figures.ts';
import { table } from '../table.ts';
import { paint, printable, wrap } from '../text.ts';

const COLOURS = { keep: 'green', drop: 'red', 'cannot tell': 'yellow' } as const;
const NOT_SCORED: Partial<Record<BenchRun['outcome'], string>> = {
  inert: 'the packs did not run',
  error: 'ended by an error',
  aborted: 'aborted',
  interrupted: 'interrupted',
};

type Format = (value: number) => string;

const decimal: Format = (value) => value.toFixed(1);
const whole: Format = (share) => `${Math.round(share * 100)}%`;
const money: Format = (usd) => (usd >= 0.0005 && usd < 1 ? `$${usd.toFixed(3)}` : dollars(usd));
const signed: Format = (share) => (share > 10 ? 'over +1000%' : `${share > 0 ? '+' : ''}${percent(share)}`);
const points: Format = (share) => `${share > 0 ? '+' : ''}${Math.round(share * 100)}`;

const valueText = ({ value }: Figure, format: Format): string => (value === null ? '-' : format(value));
const intervalText = ({ interval }: Figure, format: Format): string => interval?.map(format).join(' to ') ?? '-';

function armRows(arm: ArmReport): string[][] {
  const columns: [Figure, Format][] = [
    [arm.passRate, whole],
    [arm.costPerPassUsd, money],
    [arm.turns, decimal],
    [arm.expands, decimal],
  ];
  return [
    [arm.name, `${arm.passed}/${arm.scored}`, ...columns.map((column) => valueText(...column))],
    ['', '', ...columns.map((column) => intervalText(...column))],
  ];
}

function comparisonLines({
  arm,
  baseline,
  verdict,
  reason,
  change,
  confidence,
  pairs,
  tasks,
}: ArmComparison): string[] {
  const row = (label: string, figure: Figure, format: Format): string[] => [
    `  ${label}`,
    valueText(figure, format),
    intervalText(figure, format),
  ];
  const rows = [
    [
      `  ${counted(pairs, 'pair')} of runs on ${counted(tasks, 'task')}`,
      'Change',
      `${Number((confidence * 100).toFixed(1))}% interval`,
    ],
    row('Cost per passed task', change.costPerPass, signed),
    row('Pass rate, in points', change.passRate, points),
    row('Cost per run', change.costPerRun, signed),
    row('Turns', change.turns, signed),
  ];
  return [
    '',
    `${printable(`${arm} against ${baseline}`)}: ${paint(COLOURS[verdict], verdict)}`,
    ...wrap(sentence(reason), '  '),
    ...(pairs > 0 ? table(rows) : []),
  ];
}

function remarks({ runs }: BenchReport): string[] {
  const remarkOn = (run: BenchRun): string | undefined => {
    if (isScored(run)) return run.limit && `stopped at the ${run.limit} limit, and scored by the check`;
    return `not scored, ${NOT_SCORED[run.outcome]}`;
  };
  const groups = Map.groupBy(runs.filter(remarkOn), (run) => `${run.arm} ${remarkOn(run)}`);
  return [...groups.values()].flatMap((group) => {
    const last = group.at(-1) as BenchRun;
    const why = !isScored(last) && last.detail ? ` (${last.detail})` : '';
    return wrap(`${counted(group.length, 'run')} of ${last.arm}: ${remarkOn(last)}${why}.`, '- ');
  });
}

export function reportLines(report: BenchReport): string[] {
  const { gateway, spentUsd, chargedUsd, runs } = report;
  const versions = [...new Set(runs.flatMap((run) => run.versions ?? []))];
  const unknown = chargedUsd - spentUsd;
  return [
    ...wrap(
      `${hostNamed(report.host).title} with ${report.model}${versions.length > 0 ? ` (${versions.join('; ')})` : ''}`,
    ),
    ...(gateway === null
      ? []
      : wrap(
          `These figures show no saving: the runs went to ${gateway}, not to the provider. Its answers and its token counts may be made up.`,
        )),
    '',
    ...table([['Arm', 'Passed', 'Pass rate', 'Cost per pass', 'Turns', 'Expands'], ...report.arms.flatMap(armRows)]),
    ...wrap(
      'Below each figure is its 95% interval. Turns and expands are per run. Costs are at list prices, with each run starting on a cold cache.',
    ),
    ...report.comparisons.flatMap(comparisonLines),
    '',
    ...remarks(report),
    ...wrap(
      `Spent ${dollars(spentUsd)} on ${counted(runs.length, 'run')}.${unknown > 1e-9 ? ` For requests of unknown cost, ${dollars(unknown)} more counts against the cap.` : ''}`,
    ),
  ];
}

export function runLine(run: BenchRun, results: Results): string {
  const outcome = NOT_SCORED[run.outcome] ?? run.outcome;
  const tally = `${dollars(chargedIn(results))} used, ${pendingIn(results).size} to go`;
  return printable(`${run.task}, ${run.arm} #${run.repeat}: ${outcome}, ${money(run.costUsd)} (${tally})`);
}
