import type { Filter } from '../filter.ts';
import { builds } from './builds.ts';
import { diffStat, gitChatter, gitLog } from './git.ts';
import { json } from './json/filter.ts';
import { longListing, trees } from './listings.ts';
import { logs } from './logs.ts';
import { markup } from './markup.ts';
import { longMatches, matches } from './matches.ts';
import { matchPrefixes, prefixes } from './prefixes.ts';
import { repeats } from './repeats.ts';
import { stackTraces } from './stack-traces.ts';
import { tables } from './tables.ts';
import { escapes, progress } from './terminal.ts';
import { passingTests } from './tests/passing.ts';
import { warnings } from './warnings.ts';

/** These run first, so that every other filter and every rule sees plain text. */
export const cleaners: readonly Filter[] = [escapes, progress];

export const lossless: readonly Filter[] = [repeats];

export const shapes: readonly Filter[] = [
  passingTests,
  builds,
  warnings,
  stackTraces,
  gitChatter,
  gitLog,
  diffStat,
  longListing,
  trees,
  json,
  markup,
  longMatches,
  repeats,
  logs,
  tables,
];

/** These put lines under a heading, so they run after any cut, which could take the heading away. */
export const folds: readonly Filter[] = [matches, matchPrefixes, prefixes];
