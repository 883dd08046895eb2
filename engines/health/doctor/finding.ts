import type { KeptDatabase } from '../../../core/store/kept-database.ts';

export interface DoctorFinding {
  area: 'digests' | 'wiring' | 'store' | 'config' | 'hosts' | 'rivals';
  /** A check that could not run is `inconclusive`, never `pass`. */
  verdict: 'pass' | 'warn' | 'fail' | 'inconclusive';
  message: string;
  /** The command that mends it. */
  fix?: string;
  /** What to do, where the cause is not ours to touch. */
  step?: string;
  /** What `--fix` does about it. */
  remedy?: Remedy;
}

export type Remedy =
  | { action: 'repair' | 'remove'; pack: string }
  | { action: 'forget-previous' | 'clean' }
  | { action: 'repair-database'; database: KeptDatabase };
