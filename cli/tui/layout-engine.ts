// The bundle gives Ink this in place of `yoga-layout`, which awaits at the top level as no CommonJS chunk can.
import { loadYoga, type Yoga } from 'yoga-layout/load';

let yoga: Yoga;

/** Ink reads the engine's constants as it loads, so this has to end before Ink is imported. */
export async function loadLayoutEngine(): Promise<void> {
  yoga = await loadYoga();
}

/** @public */
export { yoga as default };
