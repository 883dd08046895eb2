// The same work with and without a fold, in the real host: what the holdout records, and what `stats` makes of it.
import { expect } from 'vitest';
import { claude } from './claude.ts';
import { foldingBox, isFolded, reads, runOnce, strictModel } from './folding.ts';

claude.test(
  'one conversation is held out for good, and the estimate for a folded one is their difference',
  async () => {
    const box = await foldingBox();
    const work = [...reads(7), { text: 'All alike.' }, { text: 'Yes.' }];
    const conversation = async (share, shareAtResume) => {
      const model = await strictModel([...work]);
      await box.toolkit(['config', 'set', 'compact.holdout', share]);
      const { printed } = await runOnce(box, model, 'Compare the files.');
      await box.toolkit(['config', 'set', 'compact.holdout', shareAtResume]);
      const { result } = await runOnce(box, model, 'Sure?', { args: ['--continue'] });
      return {
        turns: model.turns,
        costUsd: result.total_cost_usd,
        printed: JSON.stringify(printed.filter(({ type }) => type === 'system')),
      };
    };
    const heldOut = await conversation('0.9999999', '0.0000001');
    expect([heldOut.turns.some(isFolded), /not compacted|compacting/i.test(heldOut.printed)]).toEqual([false, false]);
    const folded = await conversation('0.0000001', '0.9999999');
    expect(isFolded(folded.turns.at(-1))).toBe(true);

    const { pack } = await box.json(['stats', '--pack', 'compact']);
    expect(pack.holdouts).toMatchObject([
      { conversations: { treated: 1, heldOut: 1, unmeasured: 0 }, verdict: 'too early' },
    ]);
    const { removed, added } = pack.estimated;
    expect(removed.costUsd - added.costUsd).toBeCloseTo(heldOut.costUsd - folded.costUsd, 1);
    expect((await box.json(['replay'])).shortenedSessions).toBe(1);
  },
);
