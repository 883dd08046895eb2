import { expect, test } from 'vitest';
import { historyOf } from '../../core/kernel/messages.ts';
import { ceilingTokens, contextTokensOf, whyFoldNow } from '../../packs/compact/index.ts';
import { answer, Folder, ORIGIN, user, work } from './histories.ts';

const OPUS = { read: 0.2, write: 8, output: 20 };
const FABLE = { read: 0.2, write: 16, output: 40 };
const taskOf = (calls, bytes) => [user('Go.'), ...work('a', calls, bytes), answer('Done.')];

function why(earlier, more = {}) {
  const messages = [...earlier, user('Next.')];
  const { history } = historyOf(messages);
  const contextTokens = contextTokensOf(history.bytes);
  return whyFoldNow({ origin: ORIGIN, messages, history, contextTokens, isCold: false, prices: OPUS, ...more });
}

test('a cold cache makes a fold free, if there is enough to take out', () => {
  expect([why(taskOf(15, 5000), { isCold: true }), why(taskOf(15, 5000))]).toEqual(['cold cache', undefined]);
  expect(why(taskOf(3, 5000), { isCold: true })).toBeUndefined();
});

test('a warm history is folded once it has been carried for long, and later where writes are dearer', () => {
  const { messages } = new Folder().fold(taskOf(20, 2500));
  const firstAt = (prices) => [20, 40, 60, 80].find((calls) => why([...messages, ...taskOf(calls, 1500)], { prices }));
  expect([OPUS, FABLE].map(firstAt)).toEqual([40, 60]);
});

test('a first fold waits until it risks little of what the conversation has cost', () => {
  expect([why(taskOf(40, 1500)), why(taskOf(90, 1500))]).toEqual([undefined, 'it pays']);
});

test('a few huge results have not been carried for long', () => {
  expect(why(taskOf(3, 100_000))).toBeUndefined();
});

test('a large starting prompt is not taken for history', () => {
  expect(why(taskOf(2, 1000), { contextTokens: 150_000, isCold: true })).toBeUndefined();
});

test('what was just folded is not folded again', () => {
  const { messages } = new Folder().fold(taskOf(100, 2500));
  expect([why(messages), why(messages, { isCold: true })]).toEqual([undefined, undefined]);
  expect(why([...messages, ...taskOf(40, 2500)])).toBe('it pays');
});

test('the ceiling rises where reads are cheap, and never falls', () => {
  expect([OPUS, FABLE, { read: 0.3, write: 3.75 }, { read: 0, write: 0 }].map(ceilingTokens)).toEqual([
    200_000, 282_843, 200_000, 200_000,
  ]);
});
