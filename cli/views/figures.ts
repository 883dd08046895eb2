import { grouped } from '../../core/kernel/text.ts';
import type { Interval } from '../../engines/statistics.ts';

export function dollars(amount: number): string {
  const cents = Math.round(Math.abs(amount) * 100);
  if (cents === 0 && amount > 0) return '<$0.01';
  return `${amount < 0 && cents > 0 ? '-' : ''}$${grouped(Math.floor(cents / 100))}.${String(cents % 100).padStart(2, '0')}`;
}

/** For the cost of one request. */
export function fineDollars(amount: number): string {
  return `$${amount.toFixed(4)}`;
}

type Estimate = { costUsd: number; tokenTurns: number };

/** An estimate over tokens of no known price comes to zero dollars, which is not what they cost. */
export function isUnpriced({ costUsd, tokenTurns }: Estimate): boolean {
  return costUsd === 0 && tokenTurns !== 0;
}

export function estimatedCost(estimate: Estimate): string {
  return isUnpriced(estimate) ? 'unpriced' : dollars(estimate.costUsd);
}

/** As `estimatedCost`, for where no label says that it is an estimate. */
export function roughCost(estimate: Estimate): string {
  return estimatedCost(estimate).replace(/^-?\$/, '~$&');
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(2)) === 0 ? '0.0' : (share * 100).toFixed(Math.abs(share) < 0.00995 ? 2 : 1)}%`;
}

export function range([low, high]: Interval): string {
  return `${percent(low)} to ${percent(high)}`;
}

/** `9,999`, `12.3K`, `4.5M`. */
export function tokens(count: number): string {
  if (count <= -0.5) return `-${tokens(-count)}`;
  if (count < 10_000) return grouped(count);
  const [unit, size] = count >= 999_950_000 ? ['B', 1e9] : count >= 999_950 ? ['M', 1e6] : ['K', 1e3];
  return `${(count / size).toFixed(1)}${unit}`;
}

export function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
