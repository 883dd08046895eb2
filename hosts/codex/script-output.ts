// In code mode the model writes a script that runs commands, and reads what the script prints.
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import type { ToolCall } from '../../core/kernel/events.ts';
import type { ScriptOutput } from '../routing.ts';

const HEADER = /^Script [^\n]*\nWall time [^\n]*\nOutput:\n/;
const TOOL = /\btools\s*(?:\.\s*(\w+)|\[)/g;
/** A `cmd` that is one string, with nothing computed in it or added to it. */
const COMMAND = /\bcmd["']?\s*:\s*("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{))*`)\s*[,}]/g;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r' };
/** Beside `output`, any of these marks an object as what `exec_command` returned. */
const RESULT_FIELDS = ['exit_code', 'chunk_id', 'wall_time_seconds'];
const RESULT_FIELD = new RegExp(`"(?:${RESULT_FIELDS.join('|')})"\\s*:`);

/**
 * The output of commands in what a script printed: each `output` of a printed result object, or else all that follows
 * Codex's header. There is none unless we can read all that the script ran, since filters and exclusions go by that.
 */
export function outputsOfScript({ name }: ToolCall, script: string, printed: string): ScriptOutput[] | undefined {
  if (name !== 'exec') return undefined;
  const tools = [...script.matchAll(TOOL)].map(([, tool]) => tool);
  const commands = [...script.matchAll(COMMAND)].map(([, literal = '']) => unquoted(literal));
  const isPlain = tools.every((tool) => tool === 'exec_command') && tools.length === commands.length;
  if (!isPlain || commands.length === 0) return [];
  // A script prints in any order, so each output is taken as that of all its commands.
  const command = commands.join('\n');
  const start = HEADER.exec(printed)?.[0].length ?? 0;
  const body = printed.slice(start);
  if (!RESULT_FIELD.test(body)) {
    return [{ command, result: { text: body, failed: false }, start, end: printed.length, written: (text) => text }];
  }
  const whole = resultsIn(body, start, command);
  if (whole.length > 0) return whole;
  return [...body.matchAll(/^[[{].*/gm)].flatMap((line) => resultsIn(line[0], start + line.index, command));
}

function unquoted(literal: string): string {
  return literal.slice(1, -1).replaceAll(/\\(.)/g, (_escape, character: string) => ESCAPES[character] ?? character);
}

/** `json` is one result or a list of them, and stands `at` that place in what was printed. */
function resultsIn(json: string, at: number, command: string): ScriptOutput[] {
  const errors: ParseError[] = [];
  const root = parseTree(json, errors, { disallowComments: true });
  if (!root || errors.length > 0) return [];
  return (root.type === 'array' ? (root.children ?? []) : [root]).flatMap((object) => {
    const output = fieldOf(object, 'output');
    if (output?.type !== 'string' || !RESULT_FIELDS.some((name) => fieldOf(object, name))) return [];
    // A command that is still running has no exit code, and must not be summed up as a success.
    const result = { text: output.value as string, failed: fieldOf(object, 'exit_code')?.value !== 0 };
    const start = at + output.offset;
    return { command, result, start, end: start + output.length, written: (text: string) => JSON.stringify(text) };
  });
}

function fieldOf({ type, children }: Node, name: string): Node | undefined {
  return type === 'object' ? children?.find((field) => field.children?.[0]?.value === name)?.children?.[1] : undefined;
}
