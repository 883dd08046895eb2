import { hash } from 'node:crypto';
import { ToolkitError } from '../../core/errors.ts';
import { startWithin } from '../../core/kernel/text.ts';
import { EXPAND, type PageRequest, pageOf } from '../../core/text/expand-page.ts';
import { NOTICE_ROOM } from './bound.ts';
import type { Tool } from './tool.ts';

const MEMORY_CHARACTERS = 64 * 1024 * 1024;
const ID_LENGTH = 16;
const OUR_ID = new RegExp(`^[0-9a-f]{${ID_LENGTH}}$`);

/** Where the originals of shortened results are kept. A `Map` will do. */
export interface Archive {
  get(id: string): string | undefined;
  set(id: string, original: string): unknown;
}

/** At its limit it takes no more, since the conversation still points at what it has. */
export class MemoryArchive implements Archive {
  readonly #originals = new Map<string, string>();
  #characters = 0;

  get(id: string): string | undefined {
    return this.#originals.get(id);
  }

  set(id: string, original: string): void {
    const characters = this.#characters + original.length - (this.#originals.get(id)?.length ?? 0);
    if (characters > MEMORY_CHARACTERS) throw new ArchiveFullError('the archive is full');
    this.#originals.set(id, original);
    this.#characters = characters;
  }
}

export class ArchiveFullError extends ToolkitError {}

/** The id comes from the content, so equal results give equal notices. */
export function idOf(original: string | Uint8Array): string {
  return hash('sha256', original).slice(0, ID_LENGTH);
}

export function keepIn(archive: Archive, original: string): string {
  const id = idOf(original);
  archive.set(id, original);
  return id;
}

export function expandToolFor(archive: Archive, maxBytes: number): Tool<PageRequest & { id: string }> {
  const text = { type: 'string' };
  return {
    name: EXPAND,
    description: 'Get the original of a result that ends in a [toolkit: ... expand <id>] notice.',
    inputSchema: {
      type: 'object',
      properties: { id: text, lines: { ...text, description: 'e.g. 10-40' }, grep: text, offset: { type: 'integer' } },
      required: ['id'],
    },
    async run({ id, ...request }) {
      const original = archive.get(id.trim());
      if (original === undefined) throw new ToolkitError(`Nothing is archived as "${id}".`);
      if (OUR_ID.test(id.trim()) && idOf(original) !== id.trim())
        throw new ToolkitError(`The archived copy of ${id} is damaged: it does not match its digest.`);
      return (await pageOf(original, request, (rest) => startWithin(rest, maxBytes - NOTICE_ROOM))).text;
    },
  };
}
