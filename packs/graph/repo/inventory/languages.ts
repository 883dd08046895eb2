import { posix } from 'node:path';
import {
  C_COMMENT_SYNTAX,
  type CommentSyntax,
  DOUBLE_QUOTED,
  HERE_DOCUMENT,
  NESTED_SLASH_COMMENTS,
  nestedBlock,
  SINGLE_QUOTED,
  SLASH_BLOCK,
} from '../../syntax/comments.ts';
import { languageOf } from '../../syntax/languages/registry.ts';

export interface FileType {
  name: string;
  commentSyntax: CommentSyntax;
}

const QUOTED = [DOUBLE_QUOTED, SINGLE_QUOTED];
const commented = (...comments: RegExp[]): CommentSyntax => ({ comments, literals: [DOUBLE_QUOTED] });
const TAG_COMMENT = /<!--[\s\S]*?(?:-->|$)/;
const DASHES = /--[^\n]*/;

const PLAIN: CommentSyntax = { comments: [], literals: [] };
const MARKUP: CommentSyntax = { comments: [TAG_COMMENT], literals: [] };
const SLASHES: CommentSyntax = { ...C_COMMENT_SYNTAX, literals: [...C_COMMENT_SYNTAX.literals, SINGLE_QUOTED] };
const COMPONENT: CommentSyntax = { comments: [TAG_COMMENT, ...C_COMMENT_SYNTAX.comments], literals: QUOTED };
/** A first line of `#!` is code. */
const HASH = commented(/(?<!^(?=#!))#[^\n]*/);
const SCRIPT: CommentSyntax = { ...HASH, literals: [HERE_DOCUMENT, ...HASH.literals] };
const NESTING: CommentSyntax = { ...C_COMMENT_SYNTAX, comments: NESTED_SLASH_COMMENTS };

/**
 * Languages that are not parsed: a name, how comments and strings are written, and extensions or whole file names.
 * Linguist's table cannot take this one's place: it has no comment syntax, and gives `.md` or `.m` several languages.
 */
const OTHERS: readonly [string, CommentSyntax, string][] = [
  ['Astro', COMPONENT, '.astro'],
  ['Clojure', commented(/;[^\n]*/), '.clj .cljs .cljc .edn'],
  ['CMake', HASH, '.cmake cmakelists.txt'],
  ['CSS', { comments: [SLASH_BLOCK], literals: QUOTED }, '.css'],
  ['CSV', PLAIN, '.csv .tsv'],
  ['Dart', { ...SLASHES, comments: NESTED_SLASH_COMMENTS }, '.dart'],
  ['Dockerfile', SCRIPT, '.dockerfile dockerfile containerfile'],
  ['Elixir', HASH, '.ex .exs'],
  ['Erlang', commented(/%[^\n]*/), '.erl .hrl'],
  ['GraphQL', HASH, '.graphql .gql'],
  ['Groovy', SLASHES, '.groovy .gradle jenkinsfile'],
  ['Haskell', commented(DASHES, nestedBlock('\\{-(?!#)', '(?<!#)-\\}')), '.hs'],
  ['HCL', { ...SCRIPT, comments: [...HASH.comments, ...C_COMMENT_SYNTAX.comments] }, '.tf .hcl'],
  ['HTML', MARKUP, '.html .htm'],
  ['INI', commented(/[;#][^\n]*/), '.ini .cfg .editorconfig'],
  ['JSON', SLASHES, '.json .jsonc .json5 .jsonl .ipynb'],
  ['Julia', HASH, '.jl'],
  ['Kotlin', NESTING, '.kt .kts'],
  ['Less', SLASHES, '.less'],
  ['Lua', commented(/--\[\[[\s\S]*?(?:\]\]|$)/, DASHES), '.lua'],
  ['Makefile', HASH, '.mk makefile gnumakefile justfile'],
  ['Markdown', MARKUP, '.md .mdx .markdown'],
  ['Nix', HASH, '.nix'],
  ['Objective-C', C_COMMENT_SYNTAX, '.m .mm'],
  ['OCaml', commented(nestedBlock('\\(\\*', '\\*\\)')), '.ml .mli'],
  ['Perl', SCRIPT, '.pl .pm'],
  ['PowerShell', commented(/<#[\s\S]*?(?:#>|$)/, ...HASH.comments), '.ps1 .psm1'],
  ['Protocol Buffers', SLASHES, '.proto'],
  ['R', HASH, '.r'],
  ['reStructuredText', PLAIN, '.rst'],
  ['Ruby', SCRIPT, '.ru rakefile gemfile'],
  ['Scala', NESTING, '.scala .sbt'],
  ['SCSS', SLASHES, '.scss .sass'],
  ['Shell', SCRIPT, '.sh .bash .zsh .bats'],
  ['SQL', { comments: [DASHES, SLASH_BLOCK], literals: QUOTED }, '.sql'],
  ['Svelte', COMPONENT, '.svelte'],
  ['SVG', MARKUP, '.svg'],
  ['Swift', NESTING, '.swift'],
  ['Text', PLAIN, '.txt .adoc license notice'],
  ['TOML', HASH, '.toml'],
  ['Vue', COMPONENT, '.vue'],
  ['XML', MARKUP, '.xml .xsd .csproj .props .targets .plist'],
  ['YAML', HASH, '.yml .yaml'],
  ['Zig', C_COMMENT_SYNTAX, '.zig'],
];

const byEnding = new Map(
  OTHERS.flatMap(([name, commentSyntax, endings]) =>
    endings.split(' ').map((ending) => [ending, { name, commentSyntax }]),
  ),
);

export function fileTypeOf(path: string): FileType {
  const name = posix.basename(path).toLowerCase();
  return (
    languageOf(path) ??
    byEnding.get(name) ??
    byEnding.get(posix.extname(name)) ?? { name: 'Other', commentSyntax: PLAIN }
  );
}
