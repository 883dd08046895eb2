import type { LineFilter } from '../filter.ts';
import { builds } from './builds.ts';
import { diffStat, gitChatter } from './git.ts';
import { json } from './json/filter.ts';
import { longMatches } from './long-matches.ts';
import { matches } from './matches.ts';
import { matchPrefixes, prefixes } from './prefixes.ts';
import { progress } from './progress.ts';
import { repeats } from './repeats.ts';
import { stackTraces } from './stack-traces.ts';
import { escapes } from './terminal.ts';
import { passingTests } from './tests/passing.ts';
import { untestedPackages } from './tests/untested.ts';
import { typeErrors } from './type-errors.ts';
import { warnings } from './warnings.ts';

/** These run first, so that every other filter and every rule sees plain text. */
export const cleaners: readonly LineFilter[] = [escapes, progress];

export const lossless: readonly LineFilter[] = [repeats];

/** Each drops only what it knows to be noise, and says so in its place. */
export const shapes: readonly LineFilter[] = [
  untestedPackages,
  passingTests,
  builds,
  warnings,
  stackTraces,
  gitChatter,
  diffStat,
  json,
  longMatches,
  repeats,
];

/** These put lines under a heading, so they run after any cut, which could take the heading away. */
export const groupers: readonly LineFilter[] = [typeErrors, matches, matchPrefixes, prefixes];
