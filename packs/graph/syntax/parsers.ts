import { readFileSync } from 'node:fs';
import { Language as Grammar, Parser, Query, type QueryMatch, type Range as Span, type Tree } from 'web-tree-sitter';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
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

let runtime: Promise<Parser> | undefined;
const loaded = new Map<Language, Promise<{ grammar: Grammar; query: Query }>>();

/** Definitions, references and imports. A file in no known language has none. */
export async function parseStructure(path: string, text: string, vendored: Vendored): Promise<Structure> {
  const none = { definitions: [], references: [], imports: [] };
  const language = languageOf(path);
  if (!language) return none;
  if (text.length > MAX_PARSED_LENGTH) return { ...none, partial: 'too large to parse' };

  runtime ??= startRuntime(readVendored(vendored, 'web-tree-sitter/web-tree-sitter.wasm'));
  const parser = await runtime;
  if (!loaded.has(language)) loaded.set(language, load(language, readVendored(vendored, language.grammar)));
  const { grammar, query } = await (loaded.get(language) as ReturnType<typeof load>);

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
  try {
    parser.setLanguage(grammar);
    const matches = matchesIn();
    const structure = structureFrom(matches, text, lines);
    const [whole] = trees;
    if (!whole || progressCallback()) return { ...structure, partial: 'too slow to parse' };
    if (!whole.rootNode.hasError) return structure;
    const sound: Span[] = [];
    const recovered = lostBlocks(whole, lines, structure.definitions).flatMap((block) => {
      const alone = matchesIn([block]);
      if (alone.length > 0 && !trees.at(-1)?.rootNode.hasError) sound.push(block);
      return alone;
    });
    // A sound reading replaces the damaged one. Any other only adds to it, since the later of two matches stands.
    const kept = matches.filter(({ captures }) => {
      const at = captures[0]?.node.startIndex ?? -1;
      return !sound.some(({ startIndex, endIndex }) => startIndex <= at && at < endIndex);
    });
    const best = recovered.length > 0 ? structureFrom([...recovered, ...kept], text, lines) : structure;
    return { ...best, partial: 'syntax errors' };
  } finally {
    parser.reset();
    for (const tree of trees) tree.delete();
  }
}

async function startRuntime(wasmBinary: Buffer): Promise<Parser> {
  await Parser.init({ wasmBinary, locateFile: (name: string) => name });
  return new Parser();
}

async function load(language: Language, wasm: Buffer): Promise<{ grammar: Grammar; query: Query }> {
  const grammar = await Grammar.load(wasm);
  return { grammar, query: new Query(grammar, language.tags) };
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
