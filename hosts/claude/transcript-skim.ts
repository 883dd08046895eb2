import type { Fields } from '../../core/transcripts/fields.ts';
import { IDLE, type Skim } from '../../core/transcripts/rows.ts';

/** Holds the fields that the host writes before a row's first object. */
const HEAD_BYTES = 768;
const CONVERSATION_ROW = '{"parentUuid"';
const CONTENT = '"content":[';

const USAGE = Buffer.from('"usage":{');
/** The host writes a field such as this just before a reply's usage, which tells that from one in a tool's input. */
const BEFORE_USAGE = '"stop_sequence":null,'.length;
const OPEN_STREAM = Buffer.from('"stop_reason":null');
const RANDOM_ID = /"id":"[\w-]{20}/;
const COUNTS =
  /^.?"stop_(?:sequence|details)":null,"usage":\{"input_tokens":(\d+),"cache_creation_input_tokens":(\d+),"cache_read_input_tokens":(\d+),(?:"output_tokens":(\d+),(?:"\w+":(?:"\w*"|\{[^{}]*\}),)*?)?"cache_creation":\{([^{}]*)\}(?:,"output_tokens":(\d+))?/;

const EARLIER = { from: Buffer.from('"normalizedMessages":['), to: Buffer.from('"type":"agent_progress"') };
const ANY_TOKENS = Buffer.from('_tokens"');

/** What is billed beside the tokens, or an iteration that is not the answer's. */
const EXTRAS =
  /"speed":"fast"|"inference_geo":"us"|"web_search_requests":[1-9]|"costUSD"|"type":"(?!message"|assistant")/;
/** The result of a web search ends with this field, a little before the end of its row. */
const SEARCH = { mark: Buffer.from('"durationSeconds":'), withinBytes: 4096 };

/** Stands for a user's row, of which only the place matters. */
export const USER_ROW: Fields = { type: 'user' };

let latestModel = '';

/**
 * Nine tenths of a transcript's bytes are content, and parsing them would take most of the time. This knows the host's
 * own order of fields, and leaves a row in any other order to be parsed whole.
 */
export function skimmer(): Skim {
  let isFirst = true;
  let previous: string | undefined;
  return (line) => {
    const before = previous;
    previous = undefined;
    const head = line.toString('latin1', 0, HEAD_BYTES);
    if (!head.startsWith(CONVERSATION_ROW)) return undefined;
    const brace = head.indexOf('{', 1);
    if (head.endsWith('"type":"user","message":', brace)) return userRow(line);
    if (!head.endsWith('"message":', brace)) return otherRow(line, head, brace);

    const names = head.slice(brace + 1, Math.max(head.indexOf(CONTENT, brace), 0));
    const tail = line.toString('latin1', Math.max(line.lastIndexOf(USAGE) - BEFORE_USAGE, 0));
    const counts = names.includes('{') || EXTRAS.test(tail) ? null : COUNTS.exec(tail);
    const output = counts?.[4] ?? counts?.[6];
    // The first reply is parsed whole, for the folder that it names.
    const isSkimmed =
      counts && output !== undefined && !isFirst && !head.includes('"costUSD"') && tail.includes('"requestId"');
    isFirst = false;
    if (!isSkimmed) return undefined;
    // Each block of a reply has a row, and most repeat the one before. Only a random id proves that it is a repeat.
    previous = RANDOM_ID.test(names) ? names + counts[0] : undefined;
    if (previous !== undefined && previous === before) return IDLE;
    const isOpen = line.includes(OPEN_STREAM, Math.max(line.length - tail.length - OPEN_STREAM.length * 3, 0));
    return replyRow(head.slice(0, brace) + tail.slice(counts[0].length), names, counts, output, isOpen);
  };
}

function userRow(line: Buffer): ReturnType<Skim> {
  if (!line.includes('"tool_result"')) return undefined;
  return line.includes(SEARCH.mark, Math.max(line.length - SEARCH.withinBytes, 0)) ? undefined : USER_ROW;
}

function otherRow(line: Buffer, head: string, brace: number): ReturnType<Skim> {
  if (head.startsWith('{"message":{"type":"user"', brace)) return userRow(line);
  if (!head.startsWith('{"message":{"type":"assistant"', brace))
    return /compact_boundary|"type":"user"/.test(head) || line.includes(ANY_TOKENS) ? undefined : IDLE;
  // A subagent's progress row can repeat its whole conversation so far.
  const [from, to] = [line.indexOf(EARLIER.from), line.lastIndexOf(EARLIER.to)];
  return from !== -1 && to > from ? line.toString('utf8', 0, from) + line.toString('utf8', to) : undefined;
}

/** What parsing would give, of the fields that a request is made from. */
function replyRow(
  envelope: string,
  names: string,
  counts: RegExpExecArray,
  output: string,
  isOpen: boolean,
): Fields | undefined {
  const id = /"id":"([\w-]+)"/.exec(names)?.[1];
  const model = /"model":"([\w.:@/-]+)"/.exec(names)?.[1];
  const sessionId = /"sessionId":"([\w-]+)"/.exec(envelope)?.[1];
  const timestamp = /"timestamp":"([^"]+)"/.exec(envelope)?.[1];
  const isMain = envelope.includes('"isSidechain":false') && envelope.includes('"type":"assistant"');
  if (!id || !model || !sessionId || !timestamp || !isMain) return undefined;
  const lifetimes = counts[5] ?? '';
  const usage = {
    input_tokens: Number(counts[1]),
    cache_creation_input_tokens: Number(counts[2]),
    cache_read_input_tokens: Number(counts[3]),
    output_tokens: Number(output),
    cache_creation: {
      ephemeral_5m_input_tokens: Number(/_5m_input_tokens":(\d+)/.exec(lifetimes)?.[1] ?? 0),
      ephemeral_1h_input_tokens: Number(/_1h_input_tokens":(\d+)/.exec(lifetimes)?.[1] ?? 0),
    },
  };
  if (model !== latestModel) latestModel = copied(model);
  const requestId = /"requestId":"([\w-]+)"/.exec(envelope)?.[1];
  const message = { id: copied(id), model: latestModel, stop_reason: isOpen ? null : undefined, usage };
  return { type: 'assistant', sessionId, timestamp, requestId, message };
}

/** A piece of a string keeps all of it alive, so what a request keeps is copied out. */
function copied(piece: string): string {
  return JSON.parse(`"${piece}"`);
}
