import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { lastLines } from '../../core/system/files/tail.ts';

/** The row is among the last, but holds the output. Codex writes it beside the hook, so it can be a moment late. */
const ATTEMPTS = [
  { waitMs: 0, bytes: 128 * 1024 },
  { waitMs: 5, bytes: 4 * 1024 * 1024 },
  { waitMs: 30, bytes: 4 * 1024 * 1024 },
  { waitMs: 200, bytes: 4 * 1024 * 1024 },
];

const RowSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    payload: v.object({
      type: v.literal('item_completed'),
      item: v.object({ id: v.string(), exit_code: v.number(), aggregated_output: v.nullish(v.string(), '') }),
    }),
  }),
);

/** How a command ended, and all that it printed. The hook's payload has neither, and the session's rollout has both. */
export async function commandEnd(
  rollout: string,
  id: string,
): Promise<{ exitCode: number; output: string } | undefined> {
  for (const { waitMs, bytes } of ATTEMPTS) {
    if (waitMs > 0) await sleep(waitMs);
    for (const line of lastLines(rollout, bytes).reverse()) {
      const row = line.includes(id) ? v.safeParse(RowSchema, line) : undefined;
      const item = row?.success ? row.output.payload.item : undefined;
      if (item?.id === id) return { exitCode: item.exit_code, output: item.aggregated_output };
    }
  }
  return undefined;
}
