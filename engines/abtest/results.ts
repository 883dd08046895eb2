import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import * as v from 'valibot';
import { codeOf, ToolkitError } from '../../core/errors.ts';
import { sum } from '../../core/sum.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { removeIfEmpty } from '../../core/system/files/remove.ts';
import { renameWhenFree } from '../../core/system/files/rename.ts';
import { replaceFile } from '../../core/system/files/replace.ts';
import { validateJson } from '../../core/text/validate.ts';

const amount = v.pipe(v.number(), v.minValue(0));

const PlaceSchema = v.object({ task: v.string(), arm: v.string(), repeat: v.number() });

const RunSchema = v.object({
  ...PlaceSchema.entries,
  /** Only `passed` and `failed` are scored. `interrupted` and `aborted` stop the bench, and are run again. */
  outcome: v.picklist(['passed', 'failed', 'inert', 'error', 'interrupted', 'aborted']),
  /** The limit at which the agent was stopped. */
  limit: v.optional(v.picklist(['cost', 'time'])),
  detail: v.optional(v.string()),
  /** What the transcripts show, at list prices. */
  costUsd: amount,
  /** The same, had the run found nothing in the prompt cache. */
  coldCostUsd: amount,
  /** What counts against the cap: more than `costUsd` where a part of the cost is unknown. */
  chargedUsd: amount,
  unpriced: v.optional(v.string()),
  turns: amount,
  expands: amount,
  endedAt: v.string(),
  versions: v.optional(v.string()),
});

const ResultsSchema = v.object({
  schemaVersion: v.literal(1),
  fingerprint: v.string(),
  host: v.string(),
  model: v.string(),
  /** The origin of the base URL, unless it is the provider's own. */
  gateway: v.nullable(v.string()),
  repeats: v.number(),
  arms: v.array(v.object({ name: v.string(), packs: v.array(v.string()) })),
  tasks: v.array(v.object({ name: v.string(), version: v.string() })),
  runs: v.array(RunSchema),
  /** Written before the work, so that what a kill leaves can be found. `run` is set once the host may be spending. */
  underway: v.optional(
    v.object({ folder: v.string(), run: v.optional(v.object({ ...PlaceSchema.entries, limitUsd: amount })) }),
  ),
});

export type Results = v.InferOutput<typeof ResultsSchema>;
export type BenchRun = v.InferOutput<typeof RunSchema>;
export type RunKey = v.InferOutput<typeof PlaceSchema>;

export function resultsFile(out: string): string {
  return join(out, 'results.json');
}

export function readResults(out: string): Results | undefined {
  const text = readIfPresent(resultsFile(out))?.toString();
  const next = 'Move that file away, or name another folder with --out.';
  return text === undefined ? undefined : validateJson(ResultsSchema, text, resultsFile(out), next);
}

export function writeResults(out: string, results: Results): void {
  replaceFile(resultsFile(out), `${JSON.stringify(results, null, 2)}\n`);
}

export function setAside(out: string): void {
  if (existsSync(resultsFile(out))) renameWhenFree(resultsFile(out), join(out, `results-${Date.now()}.json`));
}

/** Only for one who knows that the holder is dead. */
export function breakLock(out: string): void {
  removeIfEmpty(`${resultsFile(out)}.lock`);
}

/** Waits long enough for the lock of a killed process to go stale. */
export async function lockResults(out: string): Promise<AsyncDisposable> {
  mkdirSync(out, { recursive: true, mode: 0o700 });
  const retries = { retries: 80, factor: 1, minTimeout: 250 };
  try {
    // A laptop's sleep, or a long copy, makes the lock look stale. That must not end a run that is being paid for.
    const release = await lock(resultsFile(out), {
      realpath: false,
      stale: 10_000,
      update: 1000,
      retries,
      onCompromised() {},
    });
    return { [Symbol.asyncDispose]: () => release().catch(() => undefined) };
  } catch (cause) {
    if (codeOf(cause) !== 'ELOCKED') throw cause;
    throw new ToolkitError(`Another bench is writing to ${out}.`, {
      next: 'Wait for it to end. --report shows how far it is.',
      cause,
    });
  }
}

export function isScored({ outcome }: BenchRun): boolean {
  return outcome === 'passed' || outcome === 'failed';
}

export function chargedIn({ runs }: Results): number {
  return sum(runs, ({ chargedUsd }) => chargedUsd);
}

/** An arm is given up once its packs have failed to run twice, and never have run. */
function isGivenUp(runs: readonly BenchRun[], arm: string): boolean {
  const own = runs.filter((run) => run.arm === arm);
  return own.filter(({ outcome }) => outcome === 'inert').length >= 2 && !own.some(isScored);
}

export function keyOf({ task, arm, repeat }: RunKey): string {
  return JSON.stringify([task, arm, repeat]);
}

/** The keys of the runs that are still to be made. None, if there is nothing left to compare. */
export function pendingIn({ arms, tasks, repeats, runs }: Results): Set<string> {
  const live = arms.filter(({ name }) => !isGivenUp(runs, name));
  if (live.length < 2 || live[0] !== arms[0]) return new Set();
  const all = live.flatMap((arm) =>
    tasks.flatMap((task) =>
      Array.from({ length: repeats }, (_, at) => keyOf({ task: task.name, arm: arm.name, repeat: at + 1 })),
    ),
  );
  const done = new Set(runs.filter(({ outcome }) => outcome !== 'interrupted' && outcome !== 'aborted').map(keyOf));
  return new Set(all.filter((key) => !done.has(key)));
}
