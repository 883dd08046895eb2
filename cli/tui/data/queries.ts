// What the dashboard can ask. The answers are worked out in other processes, so that no key waits for one.
import type { Context } from '../../../engines/context.ts';
import type { WatchedData } from './signals.ts';

interface Query {
  /** The changes after which it is asked again. */
  follows: WatchedData[];
  /** It takes long, so it gets a process of its own. A `check` has scratch files to clear, and is never cut short. */
  apart?: 'reading' | 'check';
  load(): Promise<(context: Context, input: never) => unknown>;
}

export const queries = {
  signals: { follows: [], load: async () => (await import('./signals.ts')).signals },
  spend: {
    follows: ['transcripts', 'records', 'setup'],
    apart: 'reading',
    load: async () => (await import('./overview.ts')).spend,
  },
  estimates: {
    follows: ['transcripts', 'records', 'setup'],
    apart: 'reading',
    load: async () => (await import('./overview.ts')).estimates,
  },
  replayed: {
    follows: ['transcripts', 'setup'],
    apart: 'reading',
    load: async () => (await import('./replayed.ts')).replayed,
  },
  status: { follows: ['setup'], apart: 'check', load: async () => (await import('./checks.ts')).status },
  health: {
    follows: ['setup'],
    apart: 'check',
    load: async () => (await import('../../../engines/health/doctor/health.ts')).checkHealth,
  },
  audit: { follows: ['setup'], apart: 'reading', load: async () => (await import('./checks.ts')).audit },
  switches: { follows: ['setup'], load: async () => (await import('./switches.ts')).switches },
  flip: { follows: [], load: async () => (await import('./switches.ts')).flip },
  calls: { follows: ['records', 'setup'], load: async () => (await import('./calls.ts')).calls },
  sides: { follows: [], load: async () => (await import('./calls.ts')).sides },
  logs: { follows: ['records'], load: async () => (await import('./logs.ts')).logs },
} satisfies Record<string, Query>;

export type QueryName = keyof typeof queries;

type Run<N extends QueryName> = Awaited<ReturnType<(typeof queries)[N]['load']>>;
export type QueryInput<N extends QueryName> = Parameters<Run<N>> extends [unknown, infer Input] ? Input : null;
export type QueryOutput<N extends QueryName> = Awaited<ReturnType<Run<N>>>;

export const queryNamed = (name: QueryName): Query => queries[name];

export interface Question {
  id: number;
  name: QueryName;
  input: unknown;
}

/** What a worker says while it works. `share` is how much of its reading is done. */
export type WorkerProgress = { share: number } | { warning: string };

export type WorkerReply = { id: number } & (WorkerProgress | { output: unknown } | { error: string });

/** Where answers come from. */
export interface Answerer {
  ask(
    name: QueryName,
    input: unknown,
    tell: (progress: WorkerProgress) => void,
    signal?: AbortSignal,
  ): Promise<unknown>;
}
