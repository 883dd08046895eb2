export type Role = 'source' | 'test' | 'example' | 'vendored' | 'history' | 'prose' | 'other';

const TEST =
  /(?:^|\/)(?:tests?|specs?|__tests__|testdata|e2e|fixtures?|[\w.]+[-_.]tests?)\/|(?:^|\/)(?:test|spec)_[^/]+$|[._-](?:tests?|spec|test-d)\.\w+$|(?:^|\/)(?:tests?|conftest)\.\w+$/i;
const CAMEL_CASE_TEST = /[a-z0-9](?:Tests?|Spec)\.\w+$/;
const EXAMPLE =
  /^(?:[^/]+\/){0,2}(?:_?examples?|samples?|demos?|bench(?:es|marks?)?|docs?|docs_src|fuzz|playground)\//i;
const VENDORED = /(?:^|\/)(?:vendor|third[-_]?party|bundled|dist|deps)\//i;
const HISTORY = /(?:^|\/)(?:change(?:s|log)|history|news|release[-_]?notes)[^/]*(?:$|\/)/i;
const PROSE = /\.(?:mdx?|rst|txt|adoc|rdoc|html?)$|(?:^|\/)[A-Z]+$/;
/** Languages with no grammar here are still source. */
const CODE =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|c|cc|cpp|cxx|h|hh|hpp|hxx|cs|rb|php|kts?|swift|scala|dart|lua|exs?|erl|hs|ml|zig|sh|sql|vue|svelte|mm?|pl|r|jl|clj)$/i;

/** What a file is for, by the conventions of its path. */
export function roleOf(path: string): Role {
  const isCode = CODE.test(path);
  if (VENDORED.test(path)) return 'vendored';
  if (!isCode) return HISTORY.test(path) ? 'history' : PROSE.test(path) ? 'prose' : 'other';
  if (EXAMPLE.test(path)) return 'example';
  return TEST.test(path) || CAMEL_CASE_TEST.test(path) ? 'test' : 'source';
}
