import { type Pipeline, parseCommand, programWords, type Stage } from '../../../../core/kernel/command.ts';

/**
 * What a command prints. `source` is whole files of code, `content` any other file content, `matches` lines of files
 * that each start with a path or a number, and `status` a list of which every line has to stay.
 * `rows` are the answer to a query.
 */
export type OutputKind = 'content' | 'source' | 'rows' | 'diff' | 'matches' | 'status' | 'output';

const oneOf = (names: string): ReadonlySet<string> => new Set(names.split(' '));

const DUMPS = oneOf(
  'cat bat batcat nl tac head tail sed awk gawk less more cut paste sort uniq fold column pr xxd od hexdump strings ' +
    'zcat bzcat xzcat base64 comm tr type get-content gc jq yq xmllint',
);
/** A query's rows were asked for one by one, as a file's lines are. */
const QUERIES = oneOf('sqlite3 psql mysql mariadb duckdb sqlcmd sqlplus clickhouse-client mongosh redis-cli cqlsh');
const SEARCHES = oneOf('grep egrep fgrep zgrep rg ag ack findstr select-string sls');
const SCRIPTS = oneOf('python python3 node ruby perl php bun deno');
const RUNS_ANOTHER = oneOf(
  'sudo doas env time timeout nice nohup command exec eval watch xargs parallel find fd busybox ssh docker podman ' +
    'kubectl adb wsl uv poetry npx bash sh zsh dash fish pwsh powershell cmd',
);
const SILENT = oneOf('cd export set unset mkdir rm cp mv touch chmod sleep true test [ [[ for done fi } source');
const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|scala|cs|swift|rb|php|[ch]|[ch]pp|cc|sh|sql|css|html|vue|json|toml|mod|xml)$/;
const MAX_NESTING = 3;

const hasFlag = (args: readonly string[], flag: RegExp): boolean => args.some((arg) => flag.test(arg));

function ofSearch(program: string, args: readonly string[]): OutputKind {
  if (hasFlag(args, /^(?:-(?=[a-zA-Z]*h)[a-zA-Z]+|--no-filename|--passthru)$/)) return 'content';
  const labelled = /^(?:-[a-zA-Z]*[nrRHlLc]|--(?:line-number|recursive|with-filename|files|count|vimgrep))/;
  const searchesTree = program === 'rg' && !/\.\w+$/.test(args.at(-1) ?? '');
  return program === 'git' || searchesTree || hasFlag(args, labelled) ? 'matches' : 'content';
}

/** In a format of the caller's own, only git knows where a commit of several lines starts, so no cut is safe. */
function hasOwnRecords(args: readonly string[]): boolean {
  const format = args.findLast((arg) => /^--(?:format|pretty)=/.test(arg))?.replace(/^[^=]+=(?:t?format:)?/, '');
  if (!format || /^(?:oneline|short|medium|full|fuller|raw)$/.test(format)) return false;
  const spansLines = !format.includes('%') || /%(?:[+ -]?[nbBN]|\+|x0[aA]|w\(|\(trailers)|\n/.test(format);
  return spansLines || hasFlag(args, /^--(?:\w*stat|name-only|name-status|raw|(?:compact-)?summary)/);
}

function ofGit(args: readonly string[]): OutputKind {
  const at = args.findIndex((arg, i) => !arg.startsWith('-') && !/^-[Cc]$/.test(args[i - 1] ?? ''));
  const [action = '', ...rest] = args.slice(at);
  if (/^(?:show|blame|annotate|cat-file|format-patch|range-diff)$/.test(action)) return 'content';
  if (hasFlag(rest, /^--(?:word-diff|color-words)/)) return 'content';
  if (action === 'grep') return ofSearch('git', rest);
  if (action === 'status') return 'status';
  if (action.startsWith('diff') && !hasFlag(rest, /^--(?:stat|numstat|shortstat|name-only|name-status)/)) return 'diff';
  if (/^(?:log|reflog|rev-list|whatchanged|stash)$/.test(action) && hasOwnRecords(rest)) return 'rows';
  return /^(?:log|stash|diff)/.test(action) && hasFlag(rest, /^(?:-[pu]$|--patch|-L)/) ? 'diff' : 'output';
}

function ofProgram([name = '', ...args]: readonly string[], depth: number): OutputKind[] {
  const program = name.toLowerCase();
  if (program === '' || SILENT.has(program)) return [];
  if (program === 'sed' && hasFlag(args, /^(?:-i|--in-place)/)) return [];
  if (program === 'cat' && args.length > 0 && args.every((arg) => SOURCE_FILE.test(arg))) return ['source'];
  if (DUMPS.has(program)) return ['content'];
  if (QUERIES.has(program)) return ['rows'];
  if (SEARCHES.has(program)) return [ofSearch(program, args)];
  if (program === 'git') return [ofGit(args)];
  if (/^(?:color|s)?diff$/.test(program)) return [hasFlag(args, /^(?:-[a-zA-Z]*[uU]|--unified)/) ? 'diff' : 'content'];
  if (args[0] === 'diff' || (args[0] === 'pr' && args[1] === 'diff')) return ['diff'];
  if (program === 'unzip' && args.includes('-p')) return ['content'];
  if (SCRIPTS.has(program) && hasFlag(args, /\bopen\(|readFile|read_text|File\.read|json\.tool|^-[np]e$/))
    return ['content'];
  if (/^(?:curl|wget|gh)$/.test(program) && args.some(isFileUrl)) return ['content'];
  return RUNS_ANOTHER.has(program) && depth < MAX_NESTING ? ofInner(args, depth + 1) : ['output'];
}

/** The arguments of a program such as `xargs` or `ssh` hold another command, as words or as one string. */
function ofInner(args: readonly string[], depth: number): OutputKind[] {
  const names = args.map((arg) => arg.replace(/^(?:\/usr)?\/bin\//, ''));
  const at = names.findIndex(
    (name) => name === 'git' || [DUMPS, QUERIES, SEARCHES, SCRIPTS].some((set) => set.has(name)),
  );
  if (at !== -1) return ofProgram(names.slice(at), depth);
  const inner = args.filter((arg) => arg.includes(' ')).flatMap(parseCommand);
  return inner.length > 0 ? inner.flatMap((pipeline) => outputKindOf(pipeline, depth)) : ['output'];
}

export function isFileUrl(text: string): boolean {
  return (
    /\/\/raw\.|\/(?:raw|contents)\/|vnd\.github[.\w]{0,4}\.raw/.test(text) ||
    (text.includes('://') && SOURCE_FILE.test(text))
  );
}

/** After a pipe, `head` or `grep` only trims another program's output. These fetch content of their own. */
function ofLaterStage({ words }: Stage, depth: number): OutputKind[] {
  const program = programWords(words);
  const [name = ''] = program;
  if (!/^(?:xargs|parallel|base64|git|diff)$/.test(name) && !QUERIES.has(name)) return [];
  return ofProgram(program, depth).filter((prints) => prints !== 'output');
}

export function outputKindOf({ stages }: Pipeline, depth = 0): OutputKind[] {
  const [first, ...later] = stages;
  if (!first || stages.at(-1)?.redirected) return [];
  const words = programWords(first.words);
  if (words[0] === 'done' && first.fed) return ['content'];
  const fetched = later.flatMap((stage) => ofLaterStage(stage, depth));
  if (fetched.length > 0) return fetched;
  const programs = later.map((stage) => programWords(stage.words)[0] ?? '');
  return ofProgram(words, depth).map((prints) => {
    // Once cut or searched, hunks may lack their header, and files their start and end.
    if (prints === 'source' && later.length > 0) return 'content';
    if (prints === 'diff' && programs.some((program) => program !== 'head' && program !== 'cat')) return 'content';
    return prints === 'matches' && programs.some((program) => /^(?:sed|awk|cut)$/.test(program)) ? 'content' : prints;
  });
}
