/** What the data set lacks. Claude's figures are those that Claude Code 2.1.358 bills by, and the rest are from `@earendil-works/pi-ai` 1.11.0. */
import { type ModelPrice, TieredPrices } from '@pydantic/genai-prices';

/** The day on which these figures were read. */
export const SUPPLEMENT_DATE = '2026-12-29';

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

function flat(input: number, read: number, output: number): ModelPrice {
  return { input_mtok: input, cache_read_mtok: read, output_mtok: output };
}

/** From Google's price page. It cannot cache. */
const COMPUTER_USE: ModelPrice = {
  input_mtok: new TieredPrices({ base: 1.25, tiers: [{ start: 200_000, price: 2.5 }] }),
  output_mtok: new TieredPrices({ base: 10, tiers: [{ start: 200_000, price: 15 }] }),
};

/** Input, cache read and output, in dollars per million tokens. */
export const SUPPLEMENT = new Map<string, ModelPrice>([
  ['claude-fable-5-2', claude(8, 0.2, 40)],
  ['claude-mythos-5', claude(10, 1, 50)],
  ['claude-mythos-5-1', claude(10, 0.25, 50)],
  ['claude-mythos-5-2', claude(8, 0.2, 40)],
  ['claude-opus-5-6', claude(4, 0.2, 20)],
  ['claude-sonnet-5-6', claude(2, 0.1, 10)],
  ['gpt-6.3-astra', gpt(8, 0.4, 40)],
  ['gpt-6.2-astra', gpt(8, 0.4, 40)],
  ['gpt-6.2-sol', gpt(2, 0.1, 10)],
  ['gpt-6.1-terra', gpt(1, 0.05, 5)],
  ['gpt-daybreak-blue-latest', gpt(5, 0.5, 30)],
  ['gpt-daybreak-red-latest', { ...flat(12.5, 1.25, 75), cache_write_mtok: 15.625 }],
  ['gemini-2.5-computer-use-preview-10-2025', COMPUTER_USE],
  ['gemini-4-carbon', flat(4, 0.2, 20)],
  ['gemini-4-neon', flat(3, 0.15, 15)],
  ['gemini-4-hydrogen', flat(1.5, 0.075, 7.5)],
]);

/** Gemini CLI calls 3.5 Flash `gemini-3-flash` under a Google login. Gateways give that name to the preview. */
export function listedName(name: string, api: string | undefined): string {
  if (name !== 'gemini-3-flash') return name;
  return api === 'google' ? 'gemini-3.5-flash' : 'gemini-3-flash-preview';
}

/** How many times the standard price Anthropic's fast mode costs. */
export const FAST_FACTORS = new Map([
  ['claude-opus-4-6', 6],
  ['claude-opus-4-7', 6],
  ['claude-opus-4-8', 2],
  ['claude-opus-5', 2],
  ['claude-opus-5-5', 2],
  ['claude-opus-5-6', 2],
  ['claude-fable-5-2', 2],
  ['claude-mythos-5-2', 2],
]);

/** The same for OpenAI's service tiers, on the models above. */
export const TIER_FACTORS = new Map([
  ['flex', 0.5],
  ['priority', 2],
  ['fast', 2],
]);

/** For inference that is held to one region: Anthropic's `inference_geo`, and Bedrock's ids but the `global.` ones. */
export const REGION_FACTOR = 1.1;

export const WEB_SEARCH_USD = 0.01;
