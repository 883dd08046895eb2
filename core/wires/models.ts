/** Claude models from before signed thinking was tied to the conversation: every 3 and 4, and the first 5. */
const FREE_CLAUDE = /claude-(?:3|(?:opus|sonnet|haiku)-4|(?:opus|sonnet|fable|mythos)-5(?![.-]\d{1,2}(?!\d)))/;
const OPENAI = /(?:^|[/.])(?:gpt-|o\d|codex-)/;
/** OpenAI's models from before GPT-6.2, whose encrypted reasoning stands alone. Gateways write 6.2 as `6-2` too. */
const FREE_OPENAI =
  /(?:^|[/.])(?:gpt-(?:4o|4[.-]1|4-turbo|5(?:[.-][1-6])?|6(?:[.-]1)?)|o[134]|codex-mini)(?=$|[:@]|-[a-z]|-\d{4})/;

/**
 * What the provider does with a model's reasoning once something before it has changed: it `keeps` it, it `drops` it
 * without an error, or it `rejects` the request. A model that we do not know is taken to do the worst that its maker does.
 */
export function afterChange(model: string): 'keeps' | 'drops' | 'rejects' {
  if (FREE_CLAUDE.test(model) || FREE_OPENAI.test(model)) return 'keeps';
  return OPENAI.test(model) ? 'drops' : 'rejects';
}

/** Whether a change to earlier messages may void this model's reasoning. */
export function bindsHistory(model: string): boolean {
  return afterChange(model) !== 'keeps';
}

/** Claude's are from the price list, and those of GPT-5 and later from Codex's catalogue of models. First match. */
const WINDOWS: readonly [RegExp, number][] = [
  [/claude-(?:(?:opus|sonnet)-4[.-][6-9](?!\d)|[a-z]+-5)/, 1_000_000],
  [/claude-|(?:^|[/.])(?:o[34]|codex-mini)/, 200_000],
  [/gpt-.*-(?:chat|spark)/, 128_000],
  [/gpt-(?:5[.-]6|6)/, 872_000],
  [/gpt-5/, 272_000],
];
const SMALL_WINDOW = 128_000;

/** The most tokens that the provider takes in a prompt. Where in doubt it is too low, which costs only savings. */
export function windowOf(model: string): number {
  return WINDOWS.find(([models]) => models.test(model))?.[1] ?? SMALL_WINDOW;
}

/** Of a prompt, until a bill says better. */
export const BYTES_PER_TOKEN = 3;
