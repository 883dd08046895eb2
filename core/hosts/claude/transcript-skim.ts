import { IDLE, type Skim } from '../../transcripts/rows.ts';

/** Holds the fields that the host writes before a row's first object. */
const HEAD_BYTES = 768;
const CONVERSATION_ROW = '{"parentUuid"';
const CONTENT = '"content":[';
const OUTPUT = '"output_tokens":';

const USAGE = Buffer.from('"usage":{');
const EARLIER = { from: Buffer.from('"normalizedMessages":['), to: Buffer.from('"type":"agent_progress"') };
const ANY_TOKENS = Buffer.from('_tokens"');

/**
 * Nine tenths of a transcript's bytes are content, and parsing them would take most of the time. This knows the host's
 * own order of fields, and leaves a row in any other order to be parsed whole.
 */
export function skimmer(): Skim {
  let previous = { names: '', output: 0 };
  return (line) => {
    const head = line.toString('latin1', 0, HEAD_BYTES);
    if (!head.startsWith(CONVERSATION_ROW)) return undefined;
    const brace = head.indexOf('{', 1);
    const isMessage = head.endsWith('"message":', brace);
    if (head.endsWith('"type":"user","message":', brace) || head.startsWith('{"message":{"type":"user"', brace))
      return IDLE;
    if (head.startsWith('{"message":{"type":"assistant"', brace)) return withoutEarlierMessages(line);
    if (!isMessage) return head.includes('compact_boundary') || line.includes(ANY_TOKENS) ? undefined : IDLE;

    const contentAt = head.indexOf(CONTENT, brace);
    const names = head.slice(brace + 1, Math.max(contentAt, 0));
    const usageAt = line.lastIndexOf(USAGE);
    if (!names.includes('"id":"') || !names.includes('"model":"') || names.includes('{') || usageAt < contentAt)
      return undefined;
    const tail = line.toString('utf8', usageAt);
    // Each block of a reply has a row, and most repeat the output count of the one before.
    const outputAt = tail.indexOf(OUTPUT);
    const output = Number.parseInt(tail.slice(outputAt + OUTPUT.length, outputAt + OUTPUT.length + 16), 10);
    if (output === previous.output && names === previous.names) return IDLE;
    previous = { names, output };
    return line.toString('utf8', 0, contentAt) + tail;
  };
}

/** A subagent's progress row can repeat its whole conversation so far. */
function withoutEarlierMessages(line: Buffer): string | undefined {
  const [from, to] = [line.indexOf(EARLIER.from), line.lastIndexOf(EARLIER.to)];
  return from !== -1 && to > from ? line.toString('utf8', 0, from) + line.toString('utf8', to) : undefined;
}
