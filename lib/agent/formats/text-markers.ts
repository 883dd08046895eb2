import { randomUUID } from 'node:crypto';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import type { Call } from '../tool.ts';
import type { Format } from './format.ts';
import { LiteralReader } from './literals.ts';
import { markedText } from './normalise.ts';
import { type ChatDefinition, openaiChat } from './openai.ts';

/** LFM's markers, the ones that most other models on MLX use, and a thought, in which a call is only considered. */
const CLOSERS: Readonly<Record<string, string>> = {
  '<|tool_call_start|>': '<|tool_call_end|>',
  '<tool_call>': '</tool_call>',
  '<think>': '</think>',
};
const MARKER = [...Object.keys(CLOSERS), '</think>'].join('\n').replaceAll('|', '\\|').replaceAll('\n', '|');
/** A template's marker in a tool's output could end the turn, and start one in the user's name. */
const SPECIAL_TOKEN = /<(?=\|\w+\|>|\/?tool_(?:call|response)>)/g;

type Unnamed = Omit<Call, 'id'>;

function callsIn(text: string): Unnamed[] {
  let calls: Unnamed[][] = [];
  let hasThought = false;
  const opener = new RegExp(MARKER, 'g');
  for (let found = opener.exec(text); found; found = opener.exec(text)) {
    if (found[0] === '</think>') {
      // Some templates open the thought in the prompt, so the answer starts inside it.
      if (!hasThought) calls = [];
      hasThought = true;
      continue;
    }
    hasThought ||= found[0] === '<think>';
    const [start, closer] = [opener.lastIndex, CLOSERS[found[0]] as string];
    const nextCloser = (): number => (text.includes(closer, start) ? text.indexOf(closer, start) : text.length);
    const reader = new LiteralReader(text, start);
    try {
      if (found[0] !== '<think>') calls.push(readBlock(reader, closer));
      opener.lastIndex = found[0] === '<think>' ? nextCloser() : reader.at;
    } catch (error) {
      opener.lastIndex = nextCloser();
      calls.push([{ name: '', input: text.slice(start, opener.lastIndex), malformed: messageOf(error) }]);
    }
  }
  return calls.flat();
}

/** A server may stop at the closing marker, and leave it out. */
function readBlock(reader: LiteralReader, closer: string): Unnamed[] {
  const one = (): Unnamed => (reader.sees('{') ? fromJson(reader.value()) : reader.call());
  const calls = reader.takes('[') ? reader.listUntil(']', one) : [one()];
  return reader.takes(closer) || reader.hasEnded ? calls : reader.fail(closer);
}

function fromJson(value: unknown): Unnamed {
  const { name, parameters = {}, arguments: input = parameters } = value as Record<string, unknown>;
  if (typeof name !== 'string') throw new SyntaxError('it has no "name"');
  return { name, input: typeof input === 'string' ? JSON.parse(input) : input };
}

/** For local models that write their calls in their text. These have no ids, so each is given one. */
export const textMarkers: Format<ChatDefinition, string, { role: 'tool'; content: string }> = {
  tools: openaiChat.tools,
  calls(text) {
    if (typeof text !== 'string') throw new ToolkitError("Expected the text of the model's answer.");
    return callsIn(text).map((call) => ({ id: `call_${randomUUID()}`, ...call }));
  },
  results: (envelopes) =>
    envelopes.map((answered) => ({ role: 'tool', content: markedText(answered).replaceAll(SPECIAL_TOKEN, '<\u200b') })),
};
