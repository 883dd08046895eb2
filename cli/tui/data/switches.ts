import * as v from 'valibot';
import { envNameOf, type Setting } from '../../../core/config/setting.ts';
import { filterEnabled } from '../../../core/config/switches.ts';
import { trustSettings } from '../../../core/config/trust.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import type { Home } from '../../../core/system/home.ts';
import { validateJson } from '../../../core/text/validate.ts';
import type { Context } from '../../../engines/context.ts';
import { settingNamed } from '../../../engines/settings.ts';
import { packLoaders } from '../../../packs/registry.ts';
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

/** What numbers and modes were before they were turned off here, so that turning one on again loses nothing. */
const rememberedFile = (home: Home): string => home.folder('data', 'turned-off.json');

function remembered(home: Home): Record<string, unknown> {
  const [file, schema] = [rememberedFile(home), v.record(v.string(), v.unknown())];
  return validateJson(schema, readIfPresent(file)?.toString() ?? '{}', file, 'Delete it.');
}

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

function flipped(home: Home, file: string, setting: Setting, value: unknown, entry: string | undefined): unknown {
  if (Array.isArray(value)) return value.includes(entry) ? value.filter((other) => other !== entry) : [...value, entry];
  if (typeof value === 'boolean') return !value;
  const [earlier, place] = [remembered(home), `${setting.key} in ${file}`];
  if (value === setting.off) return earlier[place] ?? setting.default;
  home.ensure('data');
  replaceFile(rememberedFile(home), JSON.stringify({ ...earlier, [place]: value }));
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
  const next = flipped(home, file, setting, value, entry);
  if (file === home.configFile) home.ensure();
  writeSettings(file, { [key]: next });
  if (file !== home.configFile) trustSettings(home, context.project, { [key]: next });
  return `Set ${key} = ${JSON.stringify(next)} (it was ${JSON.stringify(value)}) in ${shortPath(file)}`;
}
