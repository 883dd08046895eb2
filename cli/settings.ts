import type { Setting } from '../core/config/setting.ts';
import { coreSettings } from '../core/config/settings.ts';
import { UsageError } from '../core/errors.ts';
import { packLoaders } from '../packs/registry.ts';

export async function allSettings(): Promise<Setting[]> {
  const packs = await Promise.all(Object.values(packLoaders).map((load) => load()));
  return [...coreSettings, ...packs.flatMap((pack) => pack.settings)];
}

export async function settingNamed(key: string): Promise<Setting> {
  const setting = (await allSettings()).find((candidate) => candidate.key === key);
  if (!setting) throw new UsageError(`There is no setting named "${key}".`, { next: '"config list" has them all.' });
  return setting;
}

export function valueText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
