import { posix } from 'node:path';
import { languageOf } from '../../syntax/languages/registry.ts';
import { C_LEXIS, DOUBLE_QUOTED, type Lexis, SINGLE_QUOTED, SLASH_BLOCK } from '../../syntax/lexis.ts';

export interface Format {
  name: string;
  lexis: Lexis;
}

const QUOTED = [DOUBLE_QUOTED, SINGLE_QUOTED];
const commented = (...comments: RegExp[]): Lexis => ({ comments, literals: [DOUBLE_QUOTED] });
const TAG_COMMENT = /<!--[\s\S]*?(?:-->|$)/;
const DASHES = /--[^\n]*/;

const PLAIN: Lexis = { comments: [], literals: [] };
const MARKUP: Lexis = { comments: [TAG_COMMENT], literals: [] };
const SLASHES: Lexis = { ...C_LEXIS, literals: [...C_LEXIS.literals, SINGLE_QUOTED] };
const COMPONENT: Lexis = { comments: [TAG_COMMENT, ...C_LEXIS.comments], literals: QUOTED };
/** A first line of `#!` is code. */
const HASH = commented(/(?<!^(?=#!))#[^\n]*/);

/** Files that are not parsed: a name, its lexis, and its extensions or whole file names. */
const OTHERS: readonly [string, Lexis, string][] = [
  ['Astro', COMPONENT, '.astro'],
  ['Clojure', commented(/;[^\n]*/), '.clj .cljs .cljc .edn'],
  ['CMake', HASH, '.cmake cmakelists.txt'],
  ['CSS', { comments: [SLASH_BLOCK], literals: QUOTED }, '.css'],
  ['CSV', PLAIN, '.csv .tsv'],
  ['Dart', SLASHES, '.dart'],
  ['Dockerfile', HASH, '.dockerfile dockerfile containerfile'],
  ['Elixir', HASH, '.ex .exs'],
  ['Erlang', commented(/%[^\n]*/), '.erl .hrl'],
  ['GraphQL', HASH, '.graphql .gql'],
  ['Groovy', SLASHES, '.groovy .gradle jenkinsfile'],
  ['Haskell', commented(DASHES, /\{-(?!#)[\s\S]*?(?:-\}|$)/), '.hs'],
  ['HCL', commented(...HASH.comments, ...C_LEXIS.comments), '.tf .hcl'],
  ['HTML', MARKUP, '.html .htm'],
  ['INI', commented(/[;#][^\n]*/), '.ini .cfg .editorconfig'],
  ['JSON', SLASHES, '.json .jsonc .json5 .jsonl .ipynb'],
  ['Julia', HASH, '.jl'],
  ['Kotlin', C_LEXIS, '.kt .kts'],
  ['Less', SLASHES, '.less'],
  ['Lua', commented(/--\[\[[\s\S]*?(?:\]\]|$)/, DASHES), '.lua'],
  ['Makefile', HASH, '.mk makefile gnumakefile justfile'],
  ['Markdown', MARKUP, '.md .mdx .markdown'],
  ['Nix', HASH, '.nix'],
  ['Objective-C', C_LEXIS, '.m .mm'],
  ['OCaml', commented(/\(\*[\s\S]*?(?:\*\)|$)/), '.ml .mli'],
  ['Perl', HASH, '.pl .pm'],
  ['PowerShell', commented(/<#[\s\S]*?(?:#>|$)/, ...HASH.comments), '.ps1 .psm1'],
  ['Protocol Buffers', SLASHES, '.proto'],
  ['R', HASH, '.r'],
  ['reStructuredText', PLAIN, '.rst'],
  ['Ruby', HASH, '.ru rakefile gemfile'],
  ['Scala', C_LEXIS, '.scala .sbt'],
  ['SCSS', SLASHES, '.scss .sass'],
  ['Shell', HASH, '.sh .bash .zsh .bats'],
  ['SQL', { comments: [DASHES, SLASH_BLOCK], literals: QUOTED }, '.sql'],
  ['Svelte', COMPONENT, '.svelte'],
  ['SVG', MARKUP, '.svg'],
  ['Swift', C_LEXIS, '.swift'],
  ['Text', PLAIN, '.txt .adoc license notice'],
  ['TOML', HASH, '.toml'],
  ['Vue', COMPONENT, '.vue'],
  ['XML', MARKUP, '.xml .xsd .csproj .props .targets .plist'],
  ['YAML', HASH, '.yml .yaml'],
  ['Zig', C_LEXIS, '.zig'],
];

const byEnding = new Map(
  OTHERS.flatMap(([name, lexis, endings]) => endings.split(' ').map((ending) => [ending, { name, lexis }])),
);

export function formatOf(path: string): Format {
  const name = posix.basename(path).toLowerCase();
  return languageOf(path) ?? byEnding.get(name) ?? byEnding.get(posix.extname(name)) ?? { name: 'Other', lexis: PLAIN };
}
