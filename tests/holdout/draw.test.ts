import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../core/store/store.ts';
import { withHoldout } from '../../packs/compact/holdout.ts';
import { foldHoldout } from '../../packs/compact/settings.ts';
import { scratchFolder } from '../measure/transcripts.ts';

const CEILING = 200_000;
const SESSIONS = Array.from({ length: 1000 }, (_, n) => `s${n}`);

/** A policy that folds a cold cache, behind the holdout. */
function rig(share) {
  const store = new Store(scratchFolder().home, { retention: () => ({}), inMemory: true });
  onTestFinished(() => store[Symbol.dispose]());
  const settings = { share };
  const inner = { when: ({ cold = false }) => ({ now: cold, ceiling: CEILING }), decide: () => ({ reason: 'folded' }) };
  const policy = withHoldout(inner, { config: { get: () => settings.share }, store: () => store });
  const originOf = (session, agent) => ({ host: 'claude', session, agent });
  return {
    settings,
    holdouts: store.holdouts,
    draws: () => store.holdouts.draws(foldHoldout),
    when: (session, moment) => policy.when({ origin: originOf(session), ...moment }),
    decide: (session, agent) => policy.decide({ origin: originOf(session, agent) }).reason,
  };
}

test('until a fold is due nobody is drawn, and all are treated alike', () => {
  const { when, draws } = rig(0.5);
  for (const session of SESSIONS)
    expect(when(session, { contextTokens: CEILING - 1 })).toEqual({ now: false, ceiling: CEILING });
  expect(draws()).toEqual([]);
});

test.each([
  ['a prompt', ({ when }, session) => when(session, { cold: true }) === undefined],
  ['the ceiling', ({ when }, session) => when(session, { contextTokens: CEILING }) === undefined],
  ['the host’s own compaction', ({ decide }, session) => decide(session) === 'holdout'],
])('a fold that is due at %s draws a tenth, and records both groups', (_, isLeftAlone) => {
  const own = rig(0.1);
  const heldOut = SESSIONS.filter((session) => isLeftAlone(own, session));
  expect(Math.abs(heldOut.length - 100)).toBeLessThan(25);
  expect(own.draws()).toHaveLength(1000);
  expect(
    own
      .draws()
      .flatMap(({ isHeldOut, session }) => (isHeldOut ? session : []))
      .sort(),
  ).toEqual(heldOut.sort());
});

test('a session keeps its group and its moment, for its subagents too, when the share changes', () => {
  const { settings, decide, draws } = rig(0.1);
  const groups = SESSIONS.map((session) => decide(session));
  const recorded = draws();
  settings.share = 0.9;
  expect(SESSIONS.map((session) => decide(session, 'helper'))).toEqual(groups);
  expect(draws()).toEqual(recorded);
});

test('at 0 all are folded, those that were held out too, and at 1 none is. Neither draws', () => {
  const { settings, decide, draws } = rig(0.5);
  for (const session of SESSIONS.slice(0, 20)) decide(session);
  const reasonsAt = (share) => {
    settings.share = share;
    return [...new Set(SESSIONS.map((session) => decide(session)))];
  };
  expect([reasonsAt(0), reasonsAt(1), draws().length]).toEqual([['folded'], ['holdout'], 20]);
});

test('once it has backed off nothing is folded or drawn, until a retry', () => {
  const { holdouts, when, decide, draws } = rig(0.1);
  const folded = SESSIONS.find((session) => decide(session) === 'folded');
  const count = draws().length;
  holdouts.stop(foldHoldout, 'it lost');
  expect([when('new', { cold: true }), decide(folded), draws().length]).toEqual([undefined, 'backed off', count]);
  expect([holdouts.retry('compact'), holdouts.retry('compact'), decide(folded)]).toEqual([['fold'], [], 'folded']);
});

test('a review is due once a day, and only for an installed pack that has had a draw', () => {
  const { holdouts, decide } = rig(0.1);
  expect(holdouts.claimReview(['compact'])).toBe(false);
  decide('s');
  expect([['hooks'], ['hooks', 'compact'], ['compact']].map((packs) => holdouts.claimReview(packs))).toEqual([
    false,
    true,
    false,
  ]);
});
