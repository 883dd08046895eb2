import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Batches } from '../../../cli/filter/batches.ts';
import { createFilter } from '../../../lib/filters.ts';
import { times } from './agent.ts';

/** What `run` prints when a program's output arrives in these batches. */
async function printed(...chunks) {
  const filter = createFilter();
  const apply = async (bytes) => ({ bytes: Buffer.from(filter({ text: String(bytes) })?.text ?? bytes) });
  const [source, sink] = [new PassThrough(), new PassThrough()];
  const batches = new Batches(sink, { apply }, 600_000);
  batches.take(source);
  for (const chunk of chunks) {
    source.emit('data', Buffer.from(chunk));
    await batches.flush();
  }
  return text(sink.end());
}

const passing = times(20, (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`);

test('a test that one batch showed as started gets its outcome from the next', async () => {
  const [start, end] = ['=== RUN   TestSlow\n', '--- PASS: TestSlow (0.50s)\n'];
  const gap = '[20 passing tests left out]\n';
  expect(await printed(`${passing}\n${start}`, `${end}${passing}\n`)).toBe(gap + start + end + gap);
});

test("an expectation's diff that goes on in the next batch stays whole", async () => {
  const chunks = ['- Expected\n+ Received\n', '  the same row again\n'.repeat(30)];
  expect(await printed(...chunks)).toBe(chunks.join(''));
});
