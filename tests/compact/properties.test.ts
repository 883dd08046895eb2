// Random conversations, folded at random moments, again and again.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { textOfPart } from '../../core/kernel/messages.ts';
import '../fuzz/seed.ts';
import { answer, Folder, image, ORIGIN, partsOf, thought, used, user } from './histories.ts';

const awkward = fc.constantFrom(
  '',
  '\n',
  '🙂',
  '\r\n\t"\\',
  'é字',
  "[toolkit: left out this call's result.",
  '[result]',
);
const text = fc.record({ filler: awkward, bytes: fc.constantFrom(0, 30, 390, 420, 2500, 9000) });
const picture = fc.option(fc.uint8Array({ minLength: 4, maxLength: 8 }), { freq: 1, nil: undefined });
const call = fc.record({
  tool: fc.constantFrom('Bash', 'Bash', 'Read', 'Edit', 'Write', 'Skill', 'TodoWrite', 'vault'),
  file: fc.nat(2),
  input: text,
  result: text,
  end: fc.constantFrom('ok', 'ok', 'ok', 'failed', 'interrupted', 'image'),
});
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({ text, calls: fc.array(call, { minLength: 1, maxLength: 3 }), layout: fc.nat(2) }),
  },
  { weight: 2, arbitrary: fc.record({ text, prompt: text, picture }) },
  { weight: 1, arbitrary: fc.record({ fold: fc.constantFrom('prompt', 'ceiling') }) },
);
const conversation = fc.record({
  steps: fc.array(step, { minLength: 5, maxLength: 40, size: 'max' }),
  model: fc.constantFrom('claude-opus-5-6', 'claude-sonnet-4-5'),
});

/** Calls `check` after each fold. Every text has a mark in its middle that says who wrote it, and no other text has. */
function play({ steps, model }, check) {
  const folder = Object.assign(new Folder(), { exclude: ['vault'] });
  let marks = 0;
  const write = (by, { filler, bytes }) => {
    const half = `${filler}x1, `.repeat(bytes / 2 / (filler.length + 4));
    return `${half} ${by}-${marks++}. ${half}`;
  };
  const exchangeOf = ({ tool, file, input, result, end }) => {
    const by = tool === 'vault' ? 'secret' : 'tool';
    const given = { note: write(by, input), file_path: `/app/${file}.ts` };
    const media = end === 'image' ? [image(Buffer.from(`${by}-${marks++}.`))] : undefined;
    const pair = used(tool, given, write(by, result), { failed: end === 'failed', media });
    return end === 'interrupted' && tool !== 'vault' ? [pair[0]] : pair;
  };
  const whole = [user('Start.')];
  let messages = [...whole];
  for (const next of [...steps, { fold: 'prompt' }]) {
    if (next.fold) {
      const request = { trigger: next.fold, midTask: next.fold === 'ceiling', origin: { ...ORIGIN, model } };
      const before = messages;
      messages = folder.fold(before, request).messages ?? before;
      if (messages !== before) check({ whole, before, messages, folder, request });
      continue;
    }
    const added = [thought(), answer(write('model', next.text))];
    if (next.prompt) {
      const pasted = next.picture ? [image(Buffer.from(next.picture))] : [];
      added.push({ role: 'user', parts: [...pasted, ...user(write('user', next.prompt)).parts] });
    } else added.push(...laidOut(next.calls.map(exchangeOf), next.layout));
    whole.push(...added);
    messages = [...messages, ...added];
  }
}

/** Hosts store parallel calls each in a message of its own, in turn with their results, or all in one. */
function laidOut(pairs, layout) {
  const [calls, results] = [pairs.map(([made]) => made), pairs.flatMap((pair) => pair.slice(1))];
  const ending = results.length > 0 ? [] : [user('[Request interrupted]', 'host')];
  if (layout === 0) return [...calls, ...results, ...ending];
  if (layout === 1)
    return [...pairs.flat(), ...(pairs.at(-1).length > 1 ? [] : [user('[Request interrupted]', 'host')])];
  return [
    { role: 'assistant', parts: partsOf(calls) },
    { role: 'user', parts: partsOf([...results, ...ending]) },
  ];
}

async function holds(check) {
  let folds = 0;
  const counted = (state) => {
    folds++;
    check(state);
  };
  await fc.assert(
    fc.property(conversation, (one) => play(one, counted)),
    { numRuns: 30 },
  );
  expect(folds).toBeGreaterThan(30);
}

const mediaOf = (messages) => partsOf(messages).flatMap((part) => (part.type === 'media' ? part : (part.media ?? [])));

test('nothing is forgotten: every text and image is still shown, or comes back whole by the ids that are', async () => {
  await holds(({ whole, messages, folder }) => {
    const archived = folder.reachable(messages);
    const texts = [...partsOf(messages).map(textOfPart), ...archived.map(String)];
    const lost = partsOf(whole)
      .map(textOfPart)
      .filter((original) => !texts.some((one) => one.includes(original)));
    expect(lost).toEqual([]);
    const images = [...mediaOf(messages).map(({ base64 }) => base64), ...archived.map((one) => one.toString('base64'))];
    expect(images).toEqual(expect.arrayContaining(mediaOf(whole).map(({ base64 }) => base64)));
  });
});

test('nothing is archived twice, and nothing that is excluded at all', async () => {
  await holds(({ folder }) => {
    const marks = [...folder.originals.values()].join('\n').match(/\b(?:tool|model|user|secret)-\d+\./g) ?? [];
    expect(marks.filter((mark, at) => mark.startsWith('secret') || marks.indexOf(mark) < at)).toEqual([]);
  });
});

test('the history is valid: results follow their calls at once, and no reasoning follows a change where it is bound', async () => {
  await holds(({ messages, request }) => {
    const turns = [];
    for (const { role, parts } of messages) {
      expect(parts).not.toEqual([]);
      if (turns.at(-1)?.role !== role) turns.push({ role, parts: [] });
      turns.at(-1).parts.push(...parts);
    }
    expect(turns[0].role).toBe('user');
    for (const [at, { role, parts }] of turns.entries()) {
      if (role === 'assistant') continue;
      const asked = turns[at - 1]?.parts.flatMap((part) => part.call?.id ?? []) ?? [];
      expect(
        parts
          .slice(0, asked.length)
          .map(({ callId }) => callId)
          .sort(),
      ).toEqual(asked.sort());
      expect(parts.slice(asked.length).filter(({ type }) => type === 'result')).toEqual([]);
    }
    expect(turns.at(-1).role).toBe('user');
    if (request.origin.model === 'claude-opus-5-6')
      expect(partsOf(messages).map(({ type }) => type)).not.toContain('thinking');
    expect(partsOf(messages).every((part) => textOfPart(part).isWellFormed())).toBe(true);
  });
});

test("nobody's words pass for another's, and the user's keep their order", async () => {
  await holds(({ whole, messages }) => {
    const marksBy = (some, role) =>
      partsOf(some.filter((message) => message.role === role)).flatMap(
        (part) => (part.type === 'text' && part.text.match(/\b[a-z]+-\d+\./g)) || [],
      );
    const said = marksBy(messages, 'user');
    expect(said).toEqual(marksBy(whole, 'user').filter((mark) => said.includes(mark)));
    expect(marksBy(messages, 'assistant').filter((mark) => !mark.startsWith('model'))).toEqual([]);
  });
});

test('the same history gives the same bytes, and is itself left as it was', async () => {
  await holds(({ before, messages, folder, request }) => {
    const copy = structuredClone(before);
    expect(JSON.stringify(folder.fold(copy, request).messages)).toBe(JSON.stringify(messages));
    expect(copy).toEqual(before);
  });
});
