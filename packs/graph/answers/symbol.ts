import { excerpt } from '../files/text.ts';
import type { Located, Snapshot } from '../index/snapshot.ts';
import { CONTAINER_KINDS, fullName, SECONDARY_KINDS, signatureOf } from '../syntax/structure.ts';
import { type DraftAnswer, pageOf } from './answer.ts';
import { type Fragment, fragmentOf, placeOf, renderFragment } from './fragment.ts';
import { mentionsOf } from './mentions.ts';
import { definitionsOf, splitName } from './names.ts';
import { miss, nearNames, quoted } from './near.ts';
import { outlineLine } from './outline.ts';
import { fitted } from './read.ts';
import type { PathFilter } from './scope.ts';

type Found = Partial<Fragment> &
  Pick<Fragment, 'path' | 'startLine' | 'endLine'> & {
    name: string;
    kind: string;
    line: number;
    signature: string;
    cut?: string;
  };

export interface SymbolData {
  definitions: Found[];
  next?: number;
}

const PAGE = 20;
const WITH_SOURCE = 3;
const SOURCE_CHARACTERS = 8000;
/** A longer class is shown as the signatures of its members. */
const WHOLE_CONTAINER_CHARACTERS = 2500;
const MAX_MEMBERS = 80;

export function answerSymbol(
  snapshot: Snapshot,
  name: string,
  { offset, known, isInScope }: { offset: number; known: ReadonlySet<string>; isInScope: PathFilter },
): DraftAnswer<SymbolData> {
  const all = definitionsOf(snapshot, name, isInScope);
  if (all.length === 0) {
    const bare = splitName(name).name;
    const sentences = [`No definition of ${quoted(name)}.`, ...mentionsOf(snapshot, bare, [], isInScope)];
    return miss(sentences.join(' '), nearNames(snapshot, bare, isInScope), { definitions: [] });
  }

  const { page, next, more } = pageOf(all, offset, PAGE);
  const [best] = all as [Located];
  const isLikeBest = ({ kind, file }: Located): boolean =>
    SECONDARY_KINDS.has(kind) === SECONDARY_KINDS.has(best.kind) && file.role === best.file.role;
  const rivals = all.filter(isLikeBest);
  // With many definitions of the name, most of their source would be unwanted.
  const sourced = rivals.length <= WITH_SOURCE ? rivals : [];
  const linesByFile = new Map([...new Set(page.map(({ file }) => file))].map((file) => [file, snapshot.lines(file)]));

  const definitions = page.map((definition): Found => {
    const { file, kind, line, startLine, endLine } = definition;
    const lines = linesByFile.get(file) ?? [];
    const place = { path: file.path, startLine, endLine, symbol: fullName(definition) };
    const found = { ...place, name: definition.name, kind, line, signature: signatureOf(definition, lines) };
    if (!sourced.includes(definition)) return found;
    const { text, cut } = sourceOf(snapshot, definition, lines, SOURCE_CHARACTERS / sourced.length);
    return { ...found, ...fragmentOf(place, text, known), cut };
  });
  const shown = definitions.flatMap((each) =>
    each.hash
      ? [renderFragment(each as Fragment), ...(each.cut ? [each.cut] : [])]
      : `${placeOf(each)} ${each.symbol}: ${each.signature}`,
  );
  const advice = sourced.length === 0 ? ['For the source of one, give its owner or path.'] : [];
  return {
    text: [...shown, ...more, ...advice].join('\n'),
    data: { definitions, next },
    hashes: definitions.flatMap(({ hash }) => hash ?? []),
  };
}

function sourceOf(
  snapshot: Snapshot,
  definition: Located,
  lines: readonly string[],
  room: number,
): { text: string; cut?: string } {
  const { kind, file, line, endLine, depth } = definition;
  if (CONTAINER_KINDS.has(kind) && fitted(lines, definition, WHOLE_CONTAINER_CHARACTERS).next) {
    const members = snapshot
      .definitionsIn(file)
      .filter((each) => each.depth === depth + 1 && each.line > line && each.endLine <= endLine);
    const listed = members
      .slice(0, MAX_MEMBERS)
      .map((each) => outlineLine({ ...each, depth: 1 }, signatureOf(each, lines)));
    const cut = `Signatures of ${listed.length} of ${members.length} members. For source, read a symbol or lines.`;
    if (members.length > 0) return { text: [signatureOf(definition, lines), ...listed].join('\n'), cut };
  }
  const { next, ...range } = fitted(lines, definition, room);
  return { text: excerpt(lines, range), cut: next && `More: read lines ${next}` };
}
