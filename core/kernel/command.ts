/** One program with its arguments, unquoted. */
export interface Stage {
  words: string[];
  /** Its stdout goes to a file. */
  redirected: boolean;
  /** Its stdin comes from a file. */
  fed: boolean;
}

export interface Pipeline {
  stages: Stage[];
  /** It follows `||`, so it may well not have run. */
  fallback: boolean;
}

const BREAK = /\|\||&&|\|&?|[;\n()]|&(?!>)/;
const REDIRECT = /(?:\d?>[>|]?|&>>?)&?|<<<|<<-?|</;
const WORD = /(?:[^\s'"\\;&|()<>$]+|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|\$\([^()]*\)|\$)+/;
const TOKEN = new RegExp(
  `(?:[ \\t\\r]|\\\\\\r?\\n)*(?:#[^\\n]*|(${BREAK.source})|(${REDIRECT.source})|(${WORD.source})|[^]|$)`,
  'y',
);
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\(?:\r?\n|(.))/g;

function unquote(word: string): string {
  if (!/['"\\]/.test(word)) return word;
  return word.replace(
    QUOTED,
    (_, single, double, escaped) => single ?? double?.replace(/\\(?:\n|(["\\$`]))/g, '$1') ?? escaped ?? '',
  );
}

/** Quotes and comments come first, so that a `<<` in them starts nothing. A substitution in quotes is code again. */
const HERE_DOCUMENT = /\\.|'[^']*'|"(?:[^"\\$]|\\.|\$(?!\())*"|(?:^|\s)#.*|<<<|<<-? ?['"\\]?([A-Za-z_]\w*)/g;

/** Here-documents are data, and their quotes need not be balanced. */
function withoutHereDocuments(command: string): string {
  if (!command.includes('<<')) return command;
  const lines = command.split('\n');
  const lastAt = new Map(lines.map((line, at) => [line.trim(), at]));
  let end: string | undefined;
  const isCode = (line: string, at: number): boolean => {
    const inside = end !== undefined;
    // One that never ends was something else, such as a shift.
    if (!inside && line.includes('<<'))
      end = [...line.matchAll(HERE_DOCUMENT)].find(([, name]) => name && (lastAt.get(name) ?? 0) > at)?.[1];
    else if (line.trim() === end) end = undefined;
    return !inside;
  };
  return lines.filter(isCode).join('\n');
}

/** No more of a command is read. */
export const MAX_COMMAND_LENGTH = 100_000;

/** Reads enough of a shell command to tell what it prints. Nothing is ever run from this reading. */
export function parseCommand(command: string): Pipeline[] {
  const newStage = (): Stage => ({ words: [], redirected: false, fed: false });
  let stage = newStage();
  let pipeline: Pipeline = { stages: [stage], fallback: false };
  const pipelines = [pipeline];
  let redirect: string | undefined;
  const code = withoutHereDocuments(command).slice(0, MAX_COMMAND_LENGTH);
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < code.length; ) {
    const match = TOKEN.exec(code);
    const token = { break: match?.[1], redirect: match?.[2], word: match?.[3] };
    if (token.redirect) redirect = token.redirect;
    else if (token.word && redirect) {
      stage.redirected ||= /^[1&]?>[>|]?$/.test(redirect) && !/^\/dev\/(?:std|tty)/.test(token.word);
      stage.fed ||= redirect === '<';
      redirect = undefined;
    } else if (token.word) stage.words.push(unquote(token.word));
    else if (token.break) {
      redirect = undefined;
      if (token.break === '\n' && stage.words.length === 0) continue;
      stage = newStage();
      if (token.break === '|' || token.break === '|&') pipeline.stages.push(stage);
      else {
        pipeline = { stages: [stage], fallback: token.break === '||' };
        pipelines.push(pipeline);
      }
    }
  }
  return pipelines.filter(({ stages }) => stages.some(({ words }) => words.length > 0));
}

const LEADS_A_PROGRAM = /^(?:[A-Za-z_]\w*=|(?:do|then|else|elif|if|while|until|!|\{)$)/;

/** The words from the program's name on, without keywords and assignments, and without the program's folder. */
export function programWords(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !LEADS_A_PROGRAM.test(word));
  if (start === -1) return [];
  const path = words[start] ?? '';
  return words.slice(start).with(0, path.slice(path.lastIndexOf('/') + 1, path.endsWith('.exe') ? -4 : undefined));
}
