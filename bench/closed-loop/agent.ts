// The model's side of a recorded conversation. It acts as it did, but reads again what it needs and can no longer see.
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { stringsOf, wordsOf } from '../quotes.ts';

export const BYTES_PER_TOKEN = 2.2;
const REREADS_A_STEP = 2;
const REREAD_TOKENS = 60;
const EXPAND = 'mcp__toolkit__expand';

/** It has no word that could count as a quote. */
export const filler = (tokens) => 'hm, '.repeat(Math.max(0, Math.round((tokens * BYTES_PER_TOKEN) / 4)));

export class Agent {
  rereads = 0;
  done = 0;
  /** For each word that first came in a result, the latest call whose result had it. `null` for other words. */
  sources = new Map();
  /** The id under which each recorded call was made. */
  ids = new Map();
  /** What was read again for the step that is due. */
  fetched = new Set();
  calls = 0;

  constructor(steps, standIns, name) {
    Object.assign(this, { steps, standIns, name });
  }

  /** The step that is due, if the conversation is not over. */
  get step() {
    return this.steps[this.done];
  }

  get startsTask() {
    return !this.steps[this.done - 1]?.calls.length;
  }

  /** Answers a request, of which the model reads `blocks`. */
  answer(blocks) {
    const { step } = this;
    if (!step) throw new Error('The host asked for more answers than were recorded.');
    this.note(step.said);
    const missing = this.fetched.size < REREADS_A_STEP && this.missingIn(blocks);
    if (missing) return { thinking: '', content: [this.reread(missing, blocks)], output: REREAD_TOKENS };

    // A host takes no prompt in mid-task, so text that came then is carried as the model's own.
    const text = [this.startsTask ? '' : step.said, step.text].join('\n').trim() || (step.calls.length ? '' : 'Done.');
    const visible = Buffer.byteLength(step.text + step.calls.map(({ input }) => input).join(''));
    const content = text ? [{ type: 'text', text }] : [];
    this.note(step.text);
    for (const call of step.calls) {
      content.push(this.use(this.standIns.of(call)));
      this.ids.set(call, content.at(-1).id);
      this.note(call.input);
      this.note(call.result, call);
    }
    this.done += 1;
    this.fetched.clear();
    return { thinking: filler(step.output - visible / BYTES_PER_TOKEN), content, output: step.output };
  }

  note(text, call = null) {
    for (const word of wordsOf(text)) {
      const known = this.sources.get(word);
      if (known === undefined || (known && call)) this.sources.set(word, call);
    }
  }

  /** The call whose result had a word that the due step quotes, and that the request does not have. */
  missingIn(blocks) {
    const quoted = [...wordsOf(this.step.calls.map(({ input }) => input).join('\n'))].filter(
      (word) => this.sources.get(word) && !this.fetched.has(this.sources.get(word)),
    );
    if (quoted.length === 0) return undefined;
    const texts = blocks.map((block) => stringsOf(block.content ?? block.text ?? block.input)).reverse();
    return this.sources.get(quoted.find((word) => !texts.some((text) => text.includes(word))));
  }

  /** It follows a notice where one stands in the result's place, and otherwise makes the call again. */
  reread(call, blocks) {
    this.rereads += 1;
    this.fetched.add(call);
    const shown = blocks.find(({ tool_use_id }) => tool_use_id === this.ids.get(call));
    const id = noticeIdIn(stringsOf(shown?.content));
    return this.use(id ? { name: EXPAND, input: { id } } : this.standIns.of(call));
  }

  use(call) {
    return { type: 'tool_use', id: `toolu_${this.name}_${this.calls++}`, ...call };
  }
}
