import { sum } from '../../../core/sum.ts';
import type { Interval } from '../../statistics.ts';
import type { BenchRun } from '../results.ts';
import { marginOf, mean, pairedMargin, wilson } from './intervals.ts';

// Intervals count tasks and not runs, since repeats of one task say little about the next task.

export const CONFIDENCE = 0.95;

/** `null` where the runs give no value, or cannot bound it. */
export interface Figure {
  value: number | null;
  interval: Interval | null;
}

export type ArmFigures = Record<'passRate' | 'costPerPassUsd' | 'turns' | 'expands', Figure>;

/** An arm against the baseline. The pass rate is a difference, and the others are shares of the baseline's. */
export type Changes = Record<'passRate' | 'costPerPass' | 'costPerRun' | 'turns', Figure>;

export interface PairedRuns {
  base: BenchRun;
  arm: BenchRun;
}

/** One task's means over its repeats. */
type Means = Record<'passed' | 'cost' | 'turns' | 'expands', number>;

const passed = ({ outcome }: BenchRun): number => Number(outcome === 'passed');

function meansOf(runs: readonly BenchRun[]): Means {
  return {
    passed: mean(runs, passed),
    cost: mean(runs, ({ coldCostUsd }) => coldCostUsd),
    turns: mean(runs, ({ turns }) => turns),
    expands: mean(runs, ({ expands }) => expands),
  };
}

function figure(centre: number, margin: number, scale: (value: number) => number): Figure {
  if (!Number.isFinite(centre)) return { value: null, interval: null };
  const interval: Interval = [scale(centre - margin), scale(centre + margin)];
  return {
    value: scale(centre),
    interval: Number.isFinite(margin) && interval.every(Number.isFinite) ? interval : null,
  };
}

export function figuresOf(runs: readonly BenchRun[]): ArmFigures {
  const tasks = [...Map.groupBy(runs, ({ task }) => task).values()].map(meansOf);
  const of = (field: keyof Means) => (some: readonly Means[]) => mean(some, (task) => task[field]);
  const estimate = (statistic: (some: readonly Means[]) => number, scale: (value: number) => number): Figure =>
    figure(statistic(tasks), marginOf(tasks, statistic, CONFIDENCE), scale);
  const rate = of('passed')(tasks);
  return {
    passRate:
      tasks.length > 0
        ? { value: rate, interval: wilson(rate, tasks.length, CONFIDENCE) }
        : { value: null, interval: null },
    costPerPassUsd: estimate((some) => Math.log(of('cost')(some) / of('passed')(some)), Math.exp),
    turns: estimate((some) => Math.log(of('turns')(some)), Math.exp),
    expands: estimate(of('expands'), (value) => Math.max(0, value)),
  };
}

export function changesIn(pairs: readonly PairedRuns[], confidence: number): Changes {
  const tasks = [...Map.groupBy(pairs, ({ base }) => base.task).values()].map((own) => ({
    base: meansOf(own.map(({ base }) => base)),
    arm: meansOf(own.map(({ arm }) => arm)),
  }));
  type Tasks = Readonly<typeof tasks>;
  const logRatio = (field: keyof Means) => (some: Tasks) =>
    Math.log(sum(some, ({ arm }) => arm[field]) / sum(some, ({ base }) => base[field]));
  const margin = (statistic: (some: Tasks) => number, field: keyof Means): number =>
    marginOf(tasks, statistic, confidence, ({ base, arm }) => base[field] + arm[field]);
  const relative = (field: keyof Means): Figure =>
    figure(logRatio(field)(tasks), margin(logRatio(field), field), Math.expm1);
  const passGain = (some: Tasks): number => mean(some, ({ base, arm }) => arm.passed - base.passed);
  const perPass = (some: Tasks): number => logRatio('cost')(some) - logRatio('passed')(some);

  // Runs that all pass show no spread, yet a few of them cannot rule out a lower pass rate.
  const count = (gain: number): number => pairs.filter(({ base, arm }) => passed(arm) - passed(base) === gain).length;
  const leastMargin = pairedMargin(count(1), count(-1), pairs.length, confidence);
  const passRate = mean(tasks, ({ base, arm }) => (base.passed + arm.passed) / 2);
  const leastPerPass = Math.hypot(margin(logRatio('cost'), 'cost'), leastMargin / passRate);
  return {
    passRate: figure(passGain(tasks), Math.max(marginOf(tasks, passGain, confidence), leastMargin), (gain) =>
      Math.min(1, Math.max(-1, gain)),
    ),
    costPerPass: figure(perPass(tasks), Math.max(margin(perPass, 'cost'), leastPerPass), Math.expm1),
    costPerRun: relative('cost'),
    turns: relative('turns'),
  };
}
