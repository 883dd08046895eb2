import { grouped } from '../../../core/kernel/text.ts';
import type { Located, Snapshot } from '../index/snapshot.ts';
import { identifierMatcher } from './matchers.ts';
import type { PathFilter } from './scope.ts';

const NAMED = 5;
const MAX_FILES = 200;

/**
 * For when the parser found no use of a name: where it appears as text, as in a string, a macro, a template or a
 * language that is not parsed. The lines that define it do not count.
 */
export function mentionsOf(
  snapshot: Snapshot,
  name: string,
  definitions: readonly Located[],
  isInScope: PathFilter,
): string[] {
  if (name === '') return [];
  const { find } = identifierMatcher(name);
  const files = snapshot.filesWith(name).filter(({ path }) => isInScope(path));
  const rank = ({ role }: (typeof files)[number]): number => Number(role !== 'source');
  const places = files
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_FILES)
    .flatMap((file) => {
      const isDefinition = (line: number): boolean => definitions.some((one) => one.file === file && one.line === line);
      const at = snapshot.lines(file).findIndex((text, index) => find(text) >= 0 && !isDefinition(index + 1));
      return at < 0 ? [] : `${file.path}:${at + 1}`;
    });
  if (places.length === 0) return [];
  const more = places.length > NAMED ? ` and ${grouped(places.length - NAMED)} or more other files` : '';
  return [`The name does appear in ${places.slice(0, NAMED).join(', ')}${more}.`];
}
