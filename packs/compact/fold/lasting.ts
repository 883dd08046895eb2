// The calls that stay however old they are. Hosts name these tools alike, or give them arguments of the same shape.
import { fields, list, text } from '../../../core/transcripts/fields.ts';
import type { Exchange } from './rounds.ts';

const LOADS_A_SKILL = /^(?:activate_)?skill$/i;
const ASKS_THE_USER = /^(?:AskUserQuestion|question|ask_user|request_user_input)$/i;
const PRESENTS_A_PLAN = /^exit_?plan_?mode$/i;
/** How a host passes on what the user typed when they turned a call down. */
const USER_OBJECTED = /^(?:the user|permission) .{0,1000}?(?:user said|user provided|feedback)/is;
const CLOSED = /^(?:completed|done|cancell?ed|deleted)$/;

/** Loaded skills and tools, the user's answers, the latest plan, open to-dos, and what may not or cannot be archived. */
export function lastingExchanges(exchanges: readonly Exchange[]): Exchange[] {
  const succeeded = exchanges.filter(({ result }) => result && !result.failed);
  const plan = succeeded.findLast(({ call }) => PRESENTS_A_PLAN.test(call.name));
  return [
    ...exchanges.filter(({ isExcluded, result }) => isExcluded || result?.media?.some(({ base64 }) => !base64)),
    ...exchanges.filter(({ result }) => result?.failed && USER_OBJECTED.test(result.text)),
    ...succeeded.filter(
      ({ call, result }) => result?.loadsTools || LOADS_A_SKILL.test(call.name) || ASKS_THE_USER.test(call.name),
    ),
    ...(plan ? [plan] : []),
    ...openTodos(succeeded.filter(({ call }) => call.kind === 'other')),
  ];
}

/** Hosts send the whole list each time, or one item at a time. */
function openTodos(exchanges: readonly Exchange[]): Exchange[] {
  const byItem = new Map<string, Exchange[]>();
  let wholeList: Exchange[] = [];
  for (const exchange of exchanges) {
    const input = fields(exchange.call.input);
    const items = input.todos ?? input.plan;
    const created = /^Task #(\w+) created/.exec(exchange.result?.text ?? '')?.[1];
    if (Array.isArray(items)) {
      wholeList = list(items).some((item) => !CLOSED.test(text(fields(item).status))) ? [exchange] : [];
    } else if (created) byItem.set(created, [exchange]);
    else if (CLOSED.test(text(input.status))) byItem.delete(String(input.taskId));
    else byItem.get(String(input.taskId))?.push(exchange);
  }
  return [...wholeList, ...[...byItem.values()].flat()];
}
