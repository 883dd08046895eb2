import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { Config } from '../../../core/config/config.ts';
import { type PriceOverrides, priceOverrides } from '../../../core/config/price-settings.ts';
import { envNameOf, type Setting } from '../../../core/config/setting.ts';
import { messageOf } from '../../../core/errors.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import type { Env, Home } from '../../../core/system/home.ts';
import { decodeText } from '../../../core/text/decode.ts';
import { spendAction, spendLimits } from '../settings.ts';
import { keepLastGood, type LastGood, readLastGood } from './last-good.ts';

export type SpendScope = keyof typeof spendLimits;

export interface SpendRules {
  /** Zero for no limit. */
  usd: Record<SpendScope, number>;
  refuses: boolean;
  prices: PriceOverrides;
  /** What is wrong with the settings, where the user has or meant to have a limit. */
  fault?: string;
  /** The fault hides a limit, and no earlier value stands in for it. */
  isUnchecked: boolean;
}

interface Reading {
  values: LastGood['values'];
  fault?: string;
  isUnchecked: boolean;
}

const LIMITS: readonly Setting[] = Object.values(spendLimits);
const SETTINGS: readonly Setting[] = [...LIMITS, spendAction, priceOverrides];
/** An unknown key that was probably meant for a limit or its action. */
const MEANT_FOR_LIMITS = /spend[^.]*(?:\.[^.]+)?$|usd[^.]*$|(?:^|\.)action$/i;

/** Limits fail closed: no fault in the settings lifts one. A project's file has no say, so it is not read. */
export function readSpendRules(home: Home, env: Env): SpendRules {
  const good = readLastGood(home);
  const lines = limitLines(home) ?? good.lines;
  const filed = readFile(home, good, lines);
  const now = { values: filed.values, lines };
  if (!filed.fault && !isDeepStrictEqual(now, good)) keepLastGood(home, now);

  const inEnv = SETTINGS.filter((setting) => env[envNameOf(setting)]);
  const given = readSettings(new Config([], env), inEnv, filed.values);
  const config = Config.of({ ...filed.values, ...given.values }, home.configFile);
  const usd = { session: 0, day: 0, project: 0 };
  for (const scope of Object.keys(usd) as SpendScope[]) usd[scope] = config.get(spendLimits[scope]);
  const isUnchecked = filed.isUnchecked || given.isUnchecked;
  const matters = isUnchecked || Object.values(usd).some(Boolean);
  return {
    usd,
    refuses: config.get(spendAction) === 'refuse',
    prices: config.get(priceOverrides),
    fault: matters ? (filed.fault ?? given.fault) : undefined,
    isUnchecked,
  };
}

function limitLines(home: Home): string[] | undefined {
  try {
    const lines = decodeText(readIfPresent(home.configFile) ?? Buffer.alloc(0)).split(/\r?\n/);
    return lines.map((line) => line.replace(/#.*/, '').trim()).filter((line) => /spend|usd|refuse/i.test(line));
  } catch {
    return undefined;
  }
}

function readFile(home: Home, good: LastGood, lines: string[]): Reading {
  let config: Config;
  try {
    config = Config.load(home, home.root, {});
  } catch (error) {
    // The edit that broke the file may have changed a limit too.
    const refusal = lines.some((line) => /refuse/i.test(line)) && { [spendAction.key]: 'refuse' };
    const isUnchecked = !isDeepStrictEqual(lines, good.lines);
    return { values: { ...good.values, ...refusal }, fault: messageOf(error), isUnchecked };
  }
  return withStrayKeys(config, readSettings(config, SETTINGS, good.values), good.values);
}

/** A value that is not valid gives way to the earlier one. An action that is not valid is the strict one. */
function readSettings(config: Config, settings: readonly Setting[], earlier: LastGood['values']): Reading {
  const reading: Reading = { values: {}, isUnchecked: false };
  for (const setting of settings) {
    try {
      const { value, from } = config.explain(setting);
      if (from !== 'default') reading.values[setting.key] = value;
    } catch (error) {
      reading.values[setting.key] = setting === spendAction ? 'refuse' : (earlier[setting.key] ?? setting.default);
      reading.fault ??= messageOf(error);
      reading.isUnchecked ||= LIMITS.includes(setting) && !earlier[setting.key];
    }
  }
  return reading;
}

/** A misspelt key keeps the limit that went missing with it. */
function withStrayKeys(config: Config, reading: Reading, earlier: LastGood['values']): Reading {
  const strays = config
    .keys(SETTINGS)
    .filter(({ key }) => MEANT_FOR_LIMITS.test(key) && !SETTINGS.some((setting) => setting.key === key));
  if (!strays[0]) return reading;
  const texts = strays.map(({ key }) => String(config.get({ ...spendAction, key, schema: v.unknown() })));
  const missing = LIMITS.filter(({ key }) => earlier[key] && !(key in reading.values));
  const refusal = texts.some((text) => /refuse/i.test(text)) && { [spendAction.key]: 'refuse' };
  return {
    values: { ...earlier, ...refusal, ...reading.values },
    fault: reading.fault ?? `${strays[0].key} in ${strays[0].path} is not a setting.`,
    isUnchecked: reading.isUnchecked || texts.filter((text) => /\d/.test(text)).length > missing.length,
  };
}
