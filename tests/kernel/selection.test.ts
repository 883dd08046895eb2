import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Budget } from '../../core/kernel/budget.ts';
import { inject } from '../../core/kernel/inject.ts';
import { planPack } from '../../core/kernel/pack-plan.ts';
import { loadTokenCounter } from '../../core/tokens/count.ts';

const item = (id, priority, cost, source = 'a') => ({ id, source, priority, cost });
const reasons = ({ omitted }) => Object.fromEntries(omitted.map((omission) => [omission.item.id, omission.reason]));

test('a plan passes over what does not fit, and says why', () => {
  const items = [
    item('huge', 9, 99),
    item('first', 8, 6),
    item('late', 7, 5),
    item('small', 1, 2),
    item('first', 0, 1),
  ];
  const plan = planPack(items, { budget: 10, sourceCost: () => 2 });
  expect(plan.selected.map(({ id }) => id)).toEqual(['first', 'small']);
  expect(plan.used).toBe(10);
  expect(reasons(plan)).toEqual({ huge: 'too-large', late: 'over-budget', first: 'duplicate' });
});

test('a plan applies limits, cover and smaller forms', () => {
  const items = [item('big', 9, 50), item('inner', 8, 1, 'b'), item('more', 7, 1), item('c', 6, 1, 'c')];
  const plan = planPack([...items, item('d', 5, 1, 'd')], {
    budget: 10,
    maxItems: 2,
    maxPerSource: 1,
    isCovered: ({ id }, selected) => id === 'inner' && selected.length > 0,
    reduce: (whole) => ({ ...whole, cost: 4 }),
  });
  expect(plan.used).toBe(5);
  expect(reasons(plan)).toEqual({ big: 'reduced', inner: 'covered', more: 'source-limit', d: 'item-limit' });
});

test('a plan holds its budget, accounts for every item and ignores the order of its input', async () => {
  const one = fc.record({ id: fc.string(), source: fc.constantFrom('a', 'b'), priority: fc.nat(3), cost: fc.nat(30) });
  await fc.assert(
    fc.property(fc.uniqueArray(one, { selector: ({ id }) => id }), fc.nat(80), (items, budget) => {
      const plan = planPack(items, { budget });
      expect(plan.selected.reduce((sum, { cost }) => sum + cost, 0)).toBeLessThanOrEqual(budget);
      expect(plan.selected.length + plan.omitted.length).toBe(items.length);
      expect(planPack(items.toReversed(), { budget })).toEqual(plan);
    }),
  );
});

test('short context is injected without the vocabulary', async () => {
  const loadCounter = vi.fn();
  const notes = [1, 2].map((n) => ({ id: `${n}`, priority: 10 - n, text: `- note ${n}`, heading: 'Notes:' }));
  const offers = [
    { from: 'memory/recall', preface: 'Recalled.', items: notes },
    { from: 'hooks/inject', items: [{ id: 'terse', priority: 80, text: 'Be brief.' }] },
  ];
  const { text } = await inject(offers, { budget: 800, loadCounter });
  expect(text).toBe('Be brief.\n\nRecalled.\nNotes:\n- note 1\n- note 2');
  expect(loadCounter).not.toHaveBeenCalled();
});

test('what is injected never exceeds the budget in real tokens, whatever the order of the offers', async () => {
  const count = await loadTokenCounter();
  const words = fc.string({ unit: 'grapheme', maxLength: 12 });
  const one = fc.record({ id: fc.uuid(), priority: fc.nat(3), text: words, heading: fc.constantFrom('A:', undefined) });
  await fc.assert(
    fc.asyncProperty(fc.array(one), fc.array(one), words, fc.nat(120), async (a, b, preface, budget) => {
      const offers = [
        { from: 'a', preface, items: a },
        { from: 'b', items: b },
      ];
      const rules = { budget, loadCounter: async () => count };
      const { text } = await inject(offers, rules);
      expect(count(text)).toBeLessThanOrEqual(budget);
      expect((await inject(offers.toReversed(), rules)).text).toBe(text);
    }),
  );
});

test('a budget counts open reservations, and settles each once', () => {
  const budget = new Budget('day', 10, 2);
  {
    using first = budget.reserve(5);
    using second = budget.reserve(3);
    expect(budget.reserve(1)).toBeUndefined();
    first.settle(4);
    first.settle(4);
    expect(second.state).toBe('open');
  }
  expect([budget.spent, budget.reserved, budget.available]).toEqual([6, 0, 4]);
  expect(() => budget.reserve(Number.NaN)).toThrow('Expected an amount');
});
