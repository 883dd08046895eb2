// The settings that keep packs away from a call, a session or a project. The kernel enforces them for every pack.
import { distance } from 'fastest-levenshtein';
import * as v from 'valibot';
import { ToolkitError } from '../errors.ts';
import type { Exclusions } from '../kernel/exclusions.ts';
import type { Config } from './config.ts';
import type { Setting } from './setting.ts';

export const filterEnabled: Setting<boolean> = {
  key: 'hooks.filter.enabled',
  description: 'Shorten tool results. When false, no pack changes or records tool calls and their results',
  schema: v.boolean(),
  default: true,
  project: true,
};

const entries = v.array(v.pipe(v.string(), v.trim(), v.nonEmpty('expected no empty entry')));

export const excludedCommands: Setting<string[]> = {
  key: 'hooks.filter.exclude',
  description: 'Commands, by their first words, and tools, by name, that no pack changes or records',
  schema: entries,
  default: [],
  project: true,
  addsUp: true,
};

export const excludedSessions: Setting<string[]> = {
  key: 'hooks.filter.exclude_sessions',
  description: 'Ids of sessions whose tool calls no pack changes or records',
  schema: entries,
  default: [],
  project: true,
  addsUp: true,
};

export const exclusionSettings: readonly Setting[] = [filterEnabled, excludedCommands, excludedSessions];

export function packEnabled(pack: string): Setting<boolean> {
  return {
    key: `${pack}.enabled`,
    description: `When false, the ${pack} pack changes nothing, keeps nothing and offers no tool but expand`,
    schema: v.boolean(),
    default: true,
    project: true,
  };
}

/** Why a pack is off, if it is. A value that cannot be read was meant to switch it off, since it is on by default. */
export function whyOff(config: Config, pack: string): string | undefined {
  const setting = packEnabled(pack);
  const { value, from } = config.explain({ ...setting, schema: v.unknown() });
  return value === true ? undefined : `${setting.key} is ${JSON.stringify(value)} in ${from}`;
}

/** Throws if a switch has a fault, a misspelt key included. */
export function exclusionsIn(config: Config, session: string): Exclusions {
  for (const { key, path } of config.keys()) {
    const meant = switchMeantBy(key);
    if (meant) throw new ToolkitError(`${key} in ${path} is not a setting.`, { next: `Did you mean ${meant.key}?` });
  }
  const entries = config.get(excludedCommands).map((entry) => entry.replace(/\s+/g, ' '));
  const enabled = config.explain(filterEnabled);
  if (!enabled.value) return { entries, all: `${filterEnabled.key} is false in ${enabled.from}` };
  const isListed = config.get(excludedSessions).includes(session);
  return { entries, all: isListed ? `${excludedSessions.key} holds this session` : undefined };
}

function switchMeantBy(key: string): Setting | undefined {
  if (exclusionSettings.some((setting) => setting.key === key)) return undefined;
  const near = exclusionSettings.find((setting) => distance(setting.key, key.toLowerCase()) <= 2);
  return near ?? (/(?:^|\.)exclu[^.]*$/i.test(key) ? excludedCommands : undefined);
}
