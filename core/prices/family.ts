import { findProvider } from '@pydantic/genai-prices';
import type { Bands } from './bands.ts';
import { listPrice } from './list.ts';
import { parseModelId } from './names.ts';
import { SUPPLEMENT } from './supplement.ts';

/** The makers of the hosts' own models, and the word that their names start with. */
const MAKERS = new Map([
  ['claude', 'anthropic'],
  ['gpt', 'openai'],
  ['gemini', 'google'],
]);

/** Models for speech, pictures and the like, whose prices say nothing about a coding model's. */
const OTHER_USES = /audio|realtime|image|tts|transcribe|embedding|live|omni/;

export interface Relative {
  name: string;
  bands: Bands;
}

/**
 * The listed models of the same line (`claude-opus`, `gpt-astra`), or else of the same brand, newest first.
 * It is empty for a name that has no known brand in it.
 */
export function familyOf(name: string, day: Date): Relative[] {
  const words = wordsOf(name);
  const brand = words.find((word) => MAKERS.has(word)) ?? words[0] ?? '';
  const all = modelsOf(brand, findProvider({ providerId: MAKERS.get(brand), modelId: name })?.id, day);
  const line = words[words.indexOf(brand) + 1];
  const closest = all.filter((relative) => line !== undefined && wordsOf(relative.name)[1] === line);
  return closest.length > 0 ? closest : all;
}

export function everyFamily(day: Date): Relative[] {
  return [...MAKERS].flatMap(([brand, api]) => modelsOf(brand, api, day));
}

function modelsOf(brand: string, api: string | undefined, day: Date): Relative[] {
  const listed = api ? (findProvider({ providerId: api })?.models ?? []) : [];
  const all = [...SUPPLEMENT.keys(), ...listed.map(({ id }) => id)]
    .filter((name) => wordsOf(name)[0] === brand && !OTHER_USES.test(name))
    .map((name) => ({ name, bands: listPrice(name, parseModelId(name), { api, day }).bands }))
    .filter(({ bands }) => bands.length > 0)
    .sort((a, b) => versionOf(b.name) - versionOf(a.name));
  // Retired generations, and models that cannot cache, are no guide to a new model's price.
  const previous = Math.floor(versionOf(all[0]?.name ?? '')) - 1;
  const caches = ({ rates }: Bands[number]): boolean => rates.cacheRead < rates.input;
  return all.filter(({ name, bands }) => versionOf(name) >= previous && bands.every(caches));
}

function wordsOf(name: string): string[] {
  return name.match(/[a-z]{2,}/g) ?? [];
}

function versionOf(name: string): number {
  const [, major = 0, minor = 0] = /(?<!\d)(\d)(?:[.-](\d))?(?!\d)/.exec(name) ?? [];
  return Number(`${major}.${minor}`);
}
