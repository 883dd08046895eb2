/** Claude models from before signed thinking was tied to the conversation: every 3 and 4, and the first 5. */
const FREE_CLAUDE = /claude-(?:3|(?:opus|sonnet|haiku)-4|(?:opus|sonnet|fable|mythos)-5(?![.-]\d{1,2}(?!\d)))/;
/** OpenAI's encrypted reasoning stands alone. */
const FREE_OPENAI = /(?:^|\/)(?:gpt-|o\d|codex-)/;

/** Whether a change to earlier messages may void this model's thinking. A model that we do not know is taken to. */
export function bindsHistory(model: string): boolean {
  return !FREE_CLAUDE.test(model) && !FREE_OPENAI.test(model);
}
