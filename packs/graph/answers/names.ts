import { posix } from 'node:path';
import type { Located, Snapshot } from '../index/snapshot.ts';
import { type Definition, SECONDARY_KINDS } from '../syntax/structure.ts';
import type { PathFilter } from './scope.ts';

/** `Owner.name`, `Owner::name`, `Owner#name` or `name`, with or without `()`. A leading `#` is part of the name. */
export function splitName(written: string): { name: string; owner: string } {
  const parts = written
    .trim()
    .replace(/\(\)$/, '')
    .split(/\.|::|->|(?<=\w)#/);
  return { name: parts.at(-1) ?? '', owner: parts.at(-2) ?? '' };
}

/** The owner may also be the module: the name of the file or of its folder. */
export function isNamed(definition: Definition, path: string, written: string): boolean {
  if (definition.name === written) return true;
  const { name, owner } = splitName(written);
  if (definition.name !== name) return false;
  const { name: stem, dir } = posix.parse(path);
  return (
    owner === '' || definition.owner === owner || (!definition.owner && [stem, posix.basename(dir)].includes(owner))
  );
}

/** Where a name is defined: in source before anywhere else, and definitions before what only repeats them. */
export function definitionsOf(snapshot: Snapshot, written: string, isInScope: PathFilter): Located[] {
  const order = ({ kind, file }: Located): number =>
    (SECONDARY_KINDS.has(kind) ? 2 : 0) + (file.role === 'source' ? 0 : 1);
  const found = [...new Set([written, splitName(written).name])]
    .flatMap((name) => snapshot.definitionsNamed(name))
    .filter((definition) => isNamed(definition, definition.file.path, written) && isInScope(definition.file.path))
    .sort((a, b) => order(a) - order(b));
  // Tests are often titled after what they test.
  return found.every(({ kind }) => kind === 'test') ? found : found.filter(({ kind }) => kind !== 'test');
}
