// A third count, for files where ours and cloc's differ: a comment is what the language's grammar calls one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Language, Parser } from 'web-tree-sitter';
import { ROOT } from '../../build/project.ts';
import { languageOf } from '../../packs/graph/syntax/languages/registry.ts';

await Parser.init();
const parser = new Parser();
const grammars = new Map();

/** Python's docstrings are comments to cloc and to us. */
const isDocstring = (node) => node.parent.type === 'expression_statement' && /^r?(?:"""|''')/.test(node.text);

/** Lines of code, or `undefined` in a language with no grammar. */
export async function codeLinesByTree(file) {
  const language = languageOf(file);
  if (!language) return undefined;
  if (!grammars.has(language))
    grammars.set(language, await Language.load(join(ROOT, 'node_modules', language.grammar)));
  const text = readFileSync(file, 'utf8');
  const tree = parser.setLanguage(grammars.get(language)).parse(text);
  const comments = tree.rootNode
    .descendantsOfType(['comment', 'line_comment', 'block_comment', 'string'])
    .filter((node) => node.type !== 'string' || isDocstring(node));
  const units = text.split('');
  for (const { startIndex, endIndex } of comments)
    for (let at = startIndex; at < endIndex; at++) if (units[at] !== '\n') units[at] = '';
  tree.delete();
  return units
    .join('')
    .split('\n')
    .filter((line) => /\S/.test(line)).length;
}
