import { byPath } from '../files/order.ts';
import type { IndexedFile, Located, Snapshot } from '../index/snapshot.ts';
import { enclosing, fullName, SECONDARY_KINDS } from '../syntax/structure.ts';
import { type Draft, pageOf } from './answer.ts';
import { definitionsOf, splitName } from './names.ts';
import { miss, nearNames, quoted } from './near.ts';
import { type Relay, resolve } from './resolve.ts';
import type { Scope } from './scope.ts';
import { snippetOf } from './search.ts';

export interface Caller {
  path: string;
  line: number;
  /** The function that holds the use. Absent at the top of a file. */
  enclosing?: string;
  kind: 'call' | 'type';
  /** The name matches, but syntax cannot tell that this definition is meant. */
  uncertain: boolean;
  text: string;
}

export interface CallersData {
  callers: Caller[];
  total: number;
  next?: number;
}

type Site = Omit<Caller, 'text'> & { file: IndexedFile; name: string };

const PAGE = 40;
const MAX_NAMES = 20;
const CAVEAT = 'Dynamic calls and functions passed as values are not seen: search for the identifier.';

export function answerCallers(
  snapshot: Snapshot,
  written: string,
  { offset, isVisible, isInScope }: { offset: number; isVisible: Scope; isInScope: Scope },
): Draft<CallersData> {
  const { name } = splitName(written);
  const namesakes = snapshot
    .definitionsNamed(name)
    .filter(({ kind, file }) => !SECONDARY_KINDS.has(kind) && isVisible(file.path));
  const asked = definitionsOf(snapshot, written, isInScope);
  const targets = namesakes.filter((each) => asked.some(({ file, line }) => file === each.file && line === each.line));
  const sites = sitesOf(snapshot, name, namesakes, targets, isVisible);
  if (sites.length === 0) {
    const data = { callers: [], total: 0 };
    if (asked.length > 0) return { text: `No callers of ${quoted(written)} found. ${CAVEAT}`, data };
    return miss(`No definition or caller of ${quoted(written)}.`, nearNames(snapshot, name, isVisible), data);
  }

  const order = ({ uncertain, file }: Site): number => (uncertain ? 2 : 0) + (file.role === 'source' ? 0 : 1);
  sites.sort((a, b) => order(a) - order(b) || byPath(a, b) || a.line - b.line);
  const { page, next, more } = pageOf(sites, offset, PAGE);
  const linesByFile = new Map([...new Set(page.map(({ file }) => file))].map((file) => [file, snapshot.lines(file)]));
  const callers = page.map(({ file, name: used, ...site }): Caller => {
    const line = linesByFile.get(file)?.[site.line - 1] ?? '';
    return { ...site, text: snippetOf(line, line.indexOf(used)) };
  });
  const shown = callers.flatMap(({ path, line, enclosing: within, uncertain, text }, at) => [
    ...(path === callers[at - 1]?.path ? [] : [path]),
    ` ${line}${within ? ` in ${within}` : ''}${uncertain ? ' (uncertain)' : ''}: ${text}`,
  ]);
  const owners = new Set(targets.map((each) => `${each.file.path} ${each.owner}`));
  const advice = owners.size > 1 ? [`${owners.size} definitions share the name: give an owner or path for one.`] : [];
  return { text: [...shown, ...more, ...advice].join('\n'), data: { callers, total: sites.length, next } };
}

function sitesOf(
  snapshot: Snapshot,
  name: string,
  namesakes: readonly Located[],
  targets: readonly Located[],
  isVisible: Scope,
): Site[] {
  const sites = new Map<string, Site>();
  // A renamed import may be exported again, so each alias is followed into the files that import it.
  const names = new Set([name]);
  const relays: Relay[] = [];
  for (const exported of names) {
    const users = snapshot
      .filesUsing(exported)
      .filter(({ path }) => isVisible(path))
      .map((file) => ({ file, imports: snapshot.imports(file) }));
    for (const { file, imports } of users) {
      for (const each of imports) if (each.name === exported) relays.push({ path: file.path, module: each.module });
    }
    for (const { file, imports } of users) {
      const aliases = imports.flatMap((each) => (each.name === exported && each.alias) || []);
      for (const alias of aliases) if (names.size < MAX_NAMES) names.add(alias);
      const isBound = exported === name || imports.some((each) => each.name === exported);
      const references = snapshot
        .references(file)
        .filter(([used, , , receiver]) => (used === exported && isBound) || (aliases.includes(used) && !receiver));
      const definitions = references.length > 0 ? snapshot.definitionsIn(file) : [];
      const members = definitions.filter(({ kind }) => kind === 'method' || kind === 'constructor');
      for (const [used, line, kind, receiver] of references) {
        const within = enclosing(definitions, line);
        const meant = resolve(
          { file, imports, name: used, receiver, owner: enclosing(members, line)?.owner ?? '' },
          namesakes,
          relays,
        );
        if (meant && !meant.some((each) => targets.includes(each))) continue;
        const key = `${file.id}:${line}`;
        if (sites.get(key)?.uncertain === false) continue;
        sites.set(key, {
          file,
          name: used,
          path: file.path,
          line,
          enclosing: within && fullName(within),
          kind,
          uncertain: !meant,
        });
      }
    }
  }
  return [...sites.values()];
}
