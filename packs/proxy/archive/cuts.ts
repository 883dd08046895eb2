import type { History, ToolUse } from '../../../core/wires/history.ts';
import type { Part } from '../../../core/wires/wire.ts';

export interface Rules {
  /** How many answers of the model a result stays whole for. */
  age: number;
  /** The same for a read of a file that has since been read again or edited. */
  staleAge: number;
  /** Smaller results and inputs stay, where we choose one by one. */
  minBytes: number;
  /** Whether the inputs of old writes and edits go too. */
  inputs: boolean;
}

/** One result or input that is left out. */
export interface Cut {
  id: string;
  part: Part;
  /** Its size as the client sends it. */
  bytes: number;
  /** The size of what stands in its place. */
  left: number;
  reason: string;
}

export interface Candidate extends Cut {
  use: ToolUse;
  /** For how many requests it could already have been left out. */
  overdue: number;
}

/** Their results steer the rest of the conversation: loaded tools and skills, a subagent's report, the user's answers. */
export const STEERING_TOOLS = ['ToolSearch', 'Skill', 'Agent', 'Task', 'AskUserQuestion', 'ExitPlanMode'];
const STEERS = new RegExp(
  `^(?:${[...STEERING_TOOLS, 'question', 'request_user_input\\w*', 'wait_agent'].join('|')})$`,
  'i',
);

/** About what our stub costs, and the provider's placeholder. */
const STUB_BYTES = 130;
const PLACEHOLDER_BYTES = 50;
/** The provider does not clear a use whose result is this small. */
const TINY_BYTES = 66;
/** The most that "the same as before" takes, in the words of a hook or of a host. */
const POINTER_BYTES = 300;

export function keyOf({ id, part }: Pick<Cut, 'id' | 'part'>): string {
  return `${part} ${id}`;
}

/** The provider spares uses by the name of their tool, and in no other way. */
export function sparedTools({ uses }: History): string[] {
  const spared = uses.filter(
    ({ call, holds, expands }) => STEERS.test(call.name) || holds === 'unknown' || (expands && call.kind !== 'shell'),
  );
  return [...new Set([...STEERING_TOOLS, ...spared.map(({ call }) => call.name)])];
}

/** How many uses are old enough to go. Calls that were made together go together, and the latest never do. */
export function oldCount(history: History, from: number, rules: Rules): number {
  const { uses, turns } = history;
  const kept = Math.min(turns - rules.age + 1, uses.at(-1)?.turn ?? 0, pointedAt(history, from, rules));
  return uses.findLastIndex(({ turn }) => turn < kept) + 1;
}

/**
 * The earliest turn whose result a young one may point at, by repeating its call and being tiny. The model has just
 * asked for that result again, so it stays for as long as the pointer is young.
 */
function pointedAt({ uses, turns }: History, from: number, { age }: Rules): number {
  const pointers = uses.filter(({ turn, resultBytes }) => turns - turn < age && resultBytes <= POINTER_BYTES);
  const twins = pointers.map(({ call, turn, resultBytes }) => {
    const at = uses.findLastIndex(
      (use) => use.turn < turn && use.call.name === call.name && use.call.subject === call.subject,
    );
    const twin = at >= from ? uses[at] : undefined;
    return twin && twin.resultBytes > resultBytes ? twin.turn : Number.POSITIVE_INFINITY;
  });
  return Math.min(...twins);
}

/** What the provider would clear: every old use of a tool that is not spared, unless its result is tiny. */
export function clearable(history: History, from: number, rules: Rules): Candidate[] {
  const spared = new Set(sparedTools(history));
  return history.uses.slice(from, oldCount(history, from, rules)).flatMap((use) => {
    if (spared.has(use.call.name) || use.resultBytes <= TINY_BYTES) return [];
    const overdue = history.turns - use.turn - rules.age;
    const result = candidate(use, 'result', PLACEHOLDER_BYTES, 'old', overdue);
    return rules.inputs && use.call.kind === 'edit' ? [candidate(use, 'input', 2, 'old', overdue), result] : [result];
  });
}

/** What we would stub: large results and inputs that are old, and stale reads sooner. */
export function stubbable(history: History, from: number, rules: Rules): Candidate[] {
  const stale = staleReads(history.uses);
  const kept = pointedAt(history, from, rules);
  return history.uses.slice(from).flatMap((use) => {
    if (use.turn >= kept || use.expands || STEERS.test(use.call.name)) return [];
    const age = history.turns - use.turn;
    const staleAt = stale.get(use);
    const overdue = Math.max(age - rules.age, staleAt ? Math.min(age - rules.staleAge, history.turns - staleAt) : -1);
    const found: Candidate[] = [];
    if (rules.inputs && use.call.kind === 'edit' && use.inputBytes >= rules.minBytes && age >= rules.age) {
      found.push(candidate(use, 'input', 2 * STUB_BYTES, 'old', age - rules.age));
    }
    if (overdue >= 0 && !use.holds && use.resultBytes >= rules.minBytes) {
      found.push(candidate(use, 'result', STUB_BYTES, staleAt ? 'stale' : 'old', overdue));
    }
    return found;
  });
}

function candidate(use: ToolUse, part: Part, left: number, reason: string, overdue: number): Candidate {
  const bytes = part === 'input' ? use.inputBytes : use.resultBytes;
  return { id: use.call.id, part, bytes, left, reason, use, overdue };
}

/** Each stale read, with the turn that made it so. A later read counts if it is about as large: a smaller one is an excerpt. */
function staleReads(uses: readonly ToolUse[]): Map<ToolUse, number> {
  const stale = new Map<ToolUse, number>();
  const fresh = new Map<string, ToolUse[]>();
  for (const use of uses) {
    const { kind, subject } = use.call;
    if (use.failed || !subject || (kind !== 'read' && kind !== 'edit')) continue;
    const earlier = fresh.get(subject) ?? [];
    const outdated = earlier.filter((read) => kind === 'edit' || use.resultBytes >= read.resultBytes * 0.9);
    for (const read of outdated) stale.set(read, use.turn);
    fresh.set(subject, [...earlier.filter((read) => !stale.has(read)), ...(kind === 'read' ? [use] : [])]);
  }
  return stale;
}
