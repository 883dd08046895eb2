import { type ModelPrice, TieredPrices } from '@pydantic/genai-prices';

/** A cache write costs 1.25 of input, or 2 when it is kept for an hour. */
function claude(input: number, read: number, output: number): ModelPrice {
  return {
    input_mtok: input,
    cache_write_mtok: input * 1.25,
    cache_write_1h_mtok: input * 2,
    cache_read_mtok: read,
    output_mtok: output,
  };
}

/** A cache write costs 1.25 of input. Above 272K tokens, all input costs double and output half as much again. */
function gpt(input: number, read: number, output: number): ModelPrice {
  const long = (base: number, times: number): TieredPrices =>
    new TieredPrices({ base, tiers: [{ start: 272_000, price: base * times }] });
  return {
    input_mtok: long(input, 2),
    cache_write_mtok: long(input * 1.25, 2),
    cache_read_mtok: long(read, 2),
    output_mtok: long(output, 1.5),
  };
}

function gemini(input: number, read: number, output: number): ModelPrice {
  return { input_mtok: input, cache_read_mtok: read, output_mtok: output };
}

/**
 * Models that are newer than the data set, as (input, cache read, output) in dollars per million tokens.
 * Claude's rates are those that Claude Code 2.1.358 bills by. The rest are from `@earendil-works/pi-ai` 1.11.0.
 */
export const SUPPLEMENT = new Map<string, ModelPrice>([
  ['claude-fable-5-2', claude(8, 0.2, 40)],
  ['claude-opus-5-6', claude(4, 0.2, 20)],
  ['claude-sonnet-5-6', claude(2, 0.1, 10)],
  ['gpt-6.3-astra', gpt(8, 0.4, 40)],
  ['gpt-6.2-astra', gpt(8, 0.4, 40)],
  ['gpt-6.2-sol', gpt(2, 0.1, 10)],
  ['gpt-6.1-terra', gpt(1, 0.05, 5)],
  ['gemini-4-carbon', gemini(4, 0.2, 20)],
  ['gemini-4-neon', gemini(3, 0.15, 15)],
  ['gemini-4-hydrogen', gemini(1.5, 0.075, 7.5)],
]);
