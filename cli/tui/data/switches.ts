import { envNameOf, type Setting } from '../../../core/config/setting.ts';
import { filterEnabled } from '../../../core/config/switches.ts';
import { trustSettings } from '../../../core/config/trust.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { packLoaders } from '../../../packs/registry.ts';
import type { Context } from '../../install/context.ts';
import { settingNamed } from '../../settings.ts';
import { shortPath } from '../../views/text.ts';

/** A feature that one setting turns on or off, or one entry of a setting's list. */
export interface Switch {
  pack: string;
  key: string;
  entry?: string;
  description: string;
  isOn: boolean;
  /** `default`, or the file or variable that sets it. */
  from: string;
}

/** What a number or a mode was before it was turned off here, so that turning it on again loses nothing. */
const remembered = new Map<string, unknown>();

const offValueOf = (setting: Setting): unknown => (typeof setting.default === 'boolean' ? false : setting.off);

export async function switches(context: Context): Promise<Switch[]> {
  const packs = await Promise.all(
    Object.entries(packLoaders).map(async ([pack, load]) => ({ pack, ...(await load()) })),
  );
  return packs.flatMap(({ pack, settings }) =>
    [...settings, ...(filterEnabled.key.startsWith(`${pack}.`) ? [filterEnabled] : [])].flatMap((setting): Switch[] => {
      const { key, description, entries } = setting;
      const { value, from } = context.config().explain(setting);
      const base = { pack, key, description, from };
      if (entries && Array.isArray(value))
        return [...new Set([...entries, ...value])].map((entry) => ({ ...base, entry, isOn: value.includes(entry) }));
      return offValueOf(setting) === undefined ? [] : [{ ...base, isOn: value !== offValueOf(setting) }];
    }),
  );
}

function flipped(setting: Setting, value: unknown, entry: string | undefined): unknown {
  if (Array.isArray(value)) return value.includes(entry) ? value.filter((other) => other !== entry) : [...value, entry];
  if (typeof value === 'boolean') return !value;
  if (value === setting.off) return remembered.get(setting.key) ?? setting.default;
  remembered.set(setting.key, value);
  return setting.off;
}

/** Writes as `config set` does, to the file that decides the setting here. Returns what it did. */
export async function flip(context: Context, { key, entry }: Pick<Switch, 'key' | 'entry'>): Promise<string> {
  const { home } = context;
  const setting = await settingNamed(key);
  const { writeSettings } = await import('../../../core/config/write.ts');
  const { value, from } = context.config().explain(setting);
  if (from === envNameOf(setting))
    throw new ToolkitError(`${from} sets this, so no file can change it.`, { next: 'Unset it first.' });
  const file = from === 'default' ? home.configFile : from;
  const next = flipped(setting, value, entry);
  if (file === home.configFile) home.ensure();
  writeSettings(file, { [key]: next });
  if (file !== home.configFile) trustSettings(home, context.project, { [key]: next });
  return `Set ${key} = ${JSON.stringify(next)} (it was ${JSON.stringify(value)}) in ${shortPath(file)}`;
}
