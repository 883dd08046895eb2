import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RequestSet } from '../../core/transcripts/request-set.ts';
import { pack, unpack } from '../../engines/usage/sources/packed.ts';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { claude, codex, gemini, jsonl, scratchFolder } from '../measure/transcripts.ts';
import { accepted, damaged, JSON_PIECES, misshapen, runs } from './inputs.ts';

/** In the host's own order of fields. */
function claudeReply(id, output, content) {
  const { message, parentUuid, isSidechain, ...rest } = claude.reply(id, {
    input: 5,
    write: 7,
    read: 9,
    output,
    content,
  });
  return { parentUuid, isSidechain, message, ...rest };
}

const LOOKS_LIKE_USAGE = { stop_sequence: null, usage: { input_tokens: 999 } };
const ROWS = {
  claude: [
    claude.user('Go.'),
    claudeReply('m1', 2, [{ type: 'text', text: 'é' }]),
    claudeReply('m1', 40, [claude.use('t1', 'Bash', LOOKS_LIKE_USAGE)]),
    claude.result('t1', 'ok'),
    claudeReply('m2', 3, []),
    claudeReply('m3', 4, []),
  ],
  codex: [
    ...codex.start('p'),
    codex.item('function_call', { call_id: 'c', name: 'shell', arguments: '{"cmd":"ls"}' }),
    codex.count(500, 500, { output: 3 }),
    codex.item('function_call_output', { call_id: 'c', output: '"token_count"' }),
    codex.count(800, 300, { cached: 100 }),
  ],
  gemini: [
    gemini.start('g'),
    gemini.reply(
      'a',
      { input: 10, output: 2, cached: 1 },
      { toolCalls: [{ id: 'c', name: 'x', args: {}, result: [] }] },
    ),
    gemini.reply('b', { input: 20, output: 3 }),
  ],
};

function billed(...readings) {
  const set = new RequestSet();
  for (const events of readings) for (const event of events) if (event.type === 'request') set.add(event);
  return set.billed();
}

/** Another name would get a digest of the file's first rows, which the cut changes. */
const NAME = '6f1c2a34-0000-4000-8000-000000000000.jsonl';
const counts = (requests) => requests.map(({ id, usage }) => ({ id, usage }));

test.each(Object.keys(ROWS))(
  '%s: odd rows give whole counts, the same when read in two goes or packed',
  async (host) => {
    const reader = await transcriptReaders[host]();
    const { write } = scratchFolder();
    const texts = fc.oneof(
      misshapen(fc.constant(ROWS[host])).map(jsonl),
      damaged(fc.constant(jsonl(ROWS[host])), JSON_PIECES),
    );
    const property = fc.property(texts, fc.nat(), (text, cut) => {
      const bytes = Buffer.from(text);
      const bookmark = { offset: 0 };
      const early = [
        ...reader.read(write(NAME, bytes.subarray(0, cut % bytes.length)), { bookmark, requestsOnly: true }),
      ];
      const path = write(NAME, bytes);
      const resumed = { bookmark: JSON.parse(JSON.stringify(bookmark)), requestsOnly: true };
      const whole = billed(reader.read(path, { requestsOnly: true }));

      for (const { usage } of [...whole, ...billed(reader.read(path))])
        expect(Object.values(usage).every((count) => Number.isSafeInteger(count) && count >= 0)).toBe(true);
      // A skimmer may still find the request in a line that is not JSON, though not in the first that it sees.
      const isJson = text.split('\n').every((line) => line === '' || accepted(JSON.parse, line));
      if (isJson) expect(counts(billed(early, reader.read(path, resumed)))).toEqual(counts(whole));
      expect(counts(billed(unpack(JSON.parse(JSON.stringify(pack(whole))))))).toEqual(
        expect.arrayContaining(counts(whole)),
      );
    });
    await fc.assert(property, runs(100));
  },
);

test.each(['claude', 'codex'])('%s: skimming bills what parsing does, whatever the content holds', async (host) => {
  const reader = await transcriptReaders[host]();
  const { write } = scratchFolder();
  const key = fc.constantFrom('usage', 'stop_sequence', 'sessionId', 'id', 'model', 'type', 'timestamp', 'content');
  const decoy = fc.oneof(
    fc.constantFrom(...ROWS[host]),
    fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })),
    fc.string(),
  );
  const property = fc.property(fc.array(fc.tuple(decoy, fc.nat(3), fc.nat(50)), { maxLength: 6 }), (steps) => {
    const rows = steps.flatMap(([input, id, output], at) =>
      host === 'claude'
        ? [claudeReply(`m${id}`, output, [claude.use(`t${at}`, 'X', input)]), claude.result(`t${at}`, [input])]
        : [codex.item('function_call_output', { call_id: 'c', output: input }), codex.count(900 + at, id, { output })],
    );
    const path = write('a.jsonl', [...ROWS[host], ...rows]);
    expect(billed(reader.read(path, { requestsOnly: true }))).toEqual(billed(reader.read(path)));
  });
  await fc.assert(property, runs(100));
});
