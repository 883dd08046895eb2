import { textFrom } from '../../files/text.ts';
import { MAX_TEXT_BYTES } from '../options.ts';
import type { Repository } from './repository.ts';

/** Hands over the text of each blob, in batches that bound memory. A binary or huge one is passed over. */
export async function forEachText(
  repository: Repository,
  objects: readonly string[],
  visit: (object: string, text: string) => Promise<void>,
): Promise<void> {
  const lines = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join('');
  const batches: { object: string; size: number }[][] = [];
  let room = 0;
  for (const line of (await repository.text(['cat-file', '--batch-check'], lines(objects))).split('\n')) {
    const [object = '', type, bytes] = line.split(' ');
    const size = Number(bytes);
    if (type !== 'blob' || size > MAX_TEXT_BYTES) continue;
    if (size >= room) {
      batches.push([]);
      room = 2 * MAX_TEXT_BYTES;
    }
    batches.at(-1)?.push({ object, size });
    room -= size;
  }
  for (const batch of batches) {
    const output = await repository.bytes(['cat-file', '--batch'], lines(batch.map(({ object }) => object)));
    let at = 0;
    for (const { object, size } of batch) {
      const start = output.indexOf('\n', at) + 1;
      const { text } = textFrom(output.subarray(start, start + size));
      if (text !== undefined) await visit(object, text);
      at = start + size + 1;
    }
  }
}
