import { readFileSync } from 'node:fs';
import { Language as Grammar, Parser, Query, type QueryMatch, type Range as Span, type Tree } from 'web-tree-sitter';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import { type Complexity, complexityFrom, isComplexityMatch } from './complexity.ts';
import type { Language } from './language.ts';
import { languageOf } from './languages/registry.ts';
import { lostBlocks } from './recover.ts';
import type { Structure } from './structure.ts';
import { structureFrom } from './tags.ts';

/** The path of a file of `vendored.json`, given as `<package>/<file>`. */
export type Vendored = (file: string) => string;

const MAX_PARSED_LENGTH = 2_000_000;
/** Recovering from errors can take a parser far longer than its input suggests. */
const MAX_PARSE_MS = 10_000;

/** Turns a query's matches into plain data. It gets no matches where the parser gave up. */
type Digest<T> = (structure: Structure, matches: readonly QueryMatch[]) => T;

interface Loaded {
  parser: Parser;
  grammar: Grammar;
  query: Query;
}

const NONE = { definitions: [], references: [], imports: [] };

let runtime: Promise<Parser> | undefined;
const grammars = new Map<Language, Promise<Grammar>>();
const queries = { tags: new Map<Language, Query>(), complexity: new Map<Language, Query>() };

/** Definitions, references and imports. A file in no known language has none. */
export async function parseStructure(path: string, text: string, vendored: Vendored): Promise<Structure> {
  const language = languageOf(path);
  return language ? (await structureParser(language, vendored))(text) : NONE;
}

/** For a caller that cannot wait between files. */
export async function structureParser(language: Language, vendored: Vendored): Promise<(text: string) => Structure> {
  const loaded = await load(language, vendored, 'tags');
  return (text) => read(loaded, text, (structure) => structure);
}

/** A file in no known language has none. @internal so that the library's types need no tree-sitter. */
export async function parseComplexity(path: string, text: string, vendored: Vendored): Promise<Complexity | undefined> {
  const language = languageOf(path);
  return language && read(await load(language, vendored, 'complexity'), text, complexityFrom);
}

/** The digest runs while the trees are alive. */
function read<T>({ parser, grammar, query }: Loaded, text: string, digest: Digest<T>): T {
  if (text.length > MAX_PARSED_LENGTH) return digest({ ...NONE, partial: 'too large to parse' }, []);
  const deadline = performance.now() + MAX_PARSE_MS;
  const progressCallback = (): boolean => performance.now() > deadline;
  const lines = text.split('\n');
  const trees: Tree[] = [];
  const matchesIn = (includedRanges?: Span[]): QueryMatch[] => {
    const tree = progressCallback() ? null : parser.parse(text, null, { progressCallback, includedRanges });
    if (!tree) return [];
    trees.push(tree);
    return query.matches(tree.rootNode, { progressCallback });
  };
  const structureOf = (matches: readonly QueryMatch[]): Structure =>
    structureFrom(
      matches.filter((match) => !isComplexityMatch(match)),
      text,
      lines,
    );
  try {
    parser.setLanguage(grammar);
    const matches = matchesIn();
    const structure = structureOf(matches);
    const [whole] = trees;
    if (!whole || progressCallback()) return digest({ ...structure, partial: 'too slow to parse' }, []);
    if (!whole.rootNode.hasError) return digest(structure, matches);
    const sound: Span[] = [];
    const recovered = lostBlocks(whole, lines, structure.definitions).flatMap((block) => {
      const alone = matchesIn([block]);
      if (alone.length > 0 && !trees.at(-1)?.rootNode.hasError) sound.push(block);
      return alone;
    });
    // A block that parses cleanly replaces its damaged matches. Any other only adds to them: of two matches, the later wins.
    const kept = matches.filter(({ captures }) => {
      const at = captures[0]?.node.startIndex ?? -1;
      return !sound.some(({ startIndex, endIndex }) => startIndex <= at && at < endIndex);
    });
    const best = recovered.length > 0 ? structureOf([...recovered, ...kept]) : structure;
    return digest({ ...best, partial: 'syntax errors' }, [...recovered, ...kept]);
  } finally {
    parser.reset();
    for (const tree of trees) tree.delete();
  }
}

async function startRuntime(wasmBinary: Buffer): Promise<Parser> {
  await Parser.init({ wasmBinary, locateFile: (name: string) => name });
  return new Parser();
}

async function load(language: Language, vendored: Vendored, purpose: keyof typeof queries): Promise<Loaded> {
  runtime ??= startRuntime(readVendored(vendored, 'web-tree-sitter/web-tree-sitter.wasm'));
  const parser = await runtime;
  if (!grammars.has(language)) grammars.set(language, Grammar.load(readVendored(vendored, language.grammar)));
  const grammar = await (grammars.get(language) as Promise<Grammar>);
  const query =
    queries[purpose].get(language) ??
    (purpose === 'tags' ? new Query(grammar, language.tags) : complexityQuery(grammar, language));
  queries[purpose].set(language, query);
  return { parser, grammar, query };
}

/** Of the tags it needs only the definitions, which name the functions. References are most of a file's matches. */
function complexityQuery(grammar: Grammar, { tags, complexity }: Language): Query {
  const query = new Query(grammar, tags + complexity);
  for (let pattern = 0; pattern < query.patternCount(); pattern++) {
    const source = tags.slice(query.startIndexForPattern(pattern), query.endIndexForPattern(pattern));
    if (source.includes('@') && !source.includes('@definition.')) query.disablePattern(pattern);
  }
  return query;
}

function readVendored(vendored: Vendored, file: string): Buffer {
  try {
    return readFileSync(vendored(file));
  } catch (cause) {
    throw new ToolkitError(`The graph pack's ${file} cannot be read (${messageOf(cause)}).`, {
      next: 'Repair it: toolkit plugin install graph',
      cause,
    });
  }
}
