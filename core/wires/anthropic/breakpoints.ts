import type { JsonSpan } from '../../text/json-span.ts';
import { MINUTE_MS } from '../../time.ts';
import { type Splice, withField, withoutField } from '../splice.ts';

const MAX_BREAKPOINTS = 4;

interface Mark {
  block: JsonSpan;
  control: JsonSpan;
  inHead: boolean;
}

/** The `cache_control` marks of a request, in the order of the prompt. One on the request itself stands for its end. */
export function marksOf(request: JsonSpan): Mark[] {
  const head = [...(request.get('tools')?.items ?? []), ...(request.get('system')?.items ?? [])];
  const body = (request.get('messages')?.items ?? [])
    .flatMap((message) => message.get('content')?.items ?? [])
    .flatMap((block) => [...(block.get('content')?.items ?? []), block]);
  return [...head, ...body, request].flatMap((block, at) => {
    const control = block.get('cache_control');
    return control ? { block, control, inHead: at < head.length } : [];
  });
}

/** How long the history stays cached: zero if no mark follows the system prompt. */
export function lifetimeOf(marks: readonly Mark[]): number {
  const inBody = marks.filter(({ inHead }) => !inHead);
  if (inBody.length === 0) return 0;
  return (inBody.some(({ control }) => control.get('ttl')?.is('1h')) ? 60 : 5) * MINUTE_MS;
}

/**
 * Marks `blocks` too. Where that would be too many, the client's earliest marks give way, except the last of its
 * system prompt and the last of all.
 */
export function anchored(marks: readonly Mark[], blocks: readonly JsonSpan[]): Splice[] {
  const last = marks.at(-1);
  if (!last || last.inHead) return [];
  const wanted = blocks.filter((block) => block.end < last.block.end && !marks.some((mark) => mark.block === block));
  const endOfHead = marks.findLast(({ inHead }) => inHead);
  const spare = marks.filter((mark) => mark !== last && mark !== endOfHead && !blocks.includes(mark.block));
  const dropped = spare.slice(0, Math.max(0, marks.length + wanted.length - MAX_BREAKPOINTS));
  if (marks.length + wanted.length - dropped.length > MAX_BREAKPOINTS) return [];
  // Longer lifetimes have to come first, so a new mark copies the one that follows it.
  const controlAfter = (block: JsonSpan): unknown =>
    (marks.find((mark) => !mark.inHead && mark.block.end > block.end) ?? last).control.value;
  return [
    ...dropped.map(({ block, control }) => withoutField(block, control)),
    ...wanted.map((block) => withField(block, 'cache_control', controlAfter(block))),
  ];
}
