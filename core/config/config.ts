import { join } from 'node:path';
import { readIfPresent } from '../files/read.ts';
import type { Env, Home } from '../installation/home.ts';
import { validate } from '../validate.ts';
import { envNameOf, fromText, type Setting } from './setting.ts';
import { readToml } from './toml.ts';

export const PROJECT_FILE = '.toolkit.toml';

interface Layer {
  path: string;
  isProject: boolean;
  table: Record<string, unknown>;
}

/** Settings as they stand for one project: default < `config.toml` < the project's file < `TOOLKIT_*`. */
export class Config {
  private readonly layers: readonly Layer[];
  private readonly env: Env;

  constructor(layers: readonly Layer[] = [], env: Env = {}) {
    this.layers = layers;
    this.env = env;
  }

  static files(home: Home, project: string): [user: string, project: string] {
    return [home.configFile, join(project, PROJECT_FILE)];
  }

  static load(home: Home, project: string, env: Env = process.env): Config {
    const layers = Config.files(home, project).flatMap((path): Layer[] => {
      const bytes = readIfPresent(path);
      return bytes ? [{ path, isProject: path !== home.configFile, table: readToml(bytes, path) }] : [];
    });
    return new Config(layers, env);
  }

  /** These values, by key, over the defaults. */
  static of(values: Readonly<Record<string, unknown>>, from: string): Config {
    const layers = Object.entries(values).map(([key, value]) => {
      const table = key.split('.').reduceRight((inner, part) => ({ [part]: inner }), value);
      return { path: from, isProject: false, table: table as Layer['table'] };
    });
    return new Config(layers);
  }

  get<T>(setting: Setting<T>): T {
    return this.explain(setting).value;
  }

  explain<T>(setting: Setting<T>): { value: T; from: string } {
    const found = this.find(setting);
    if (!found) return { value: setting.default, from: 'default' };
    const value = validate(setting.schema, found.value, `${setting.key} in ${found.from}`, 'Correct or remove it.');
    return { value, from: found.from };
  }

  /** Keys in the files that have no effect, so that a typing mistake is not silent. */
  ignoredKeys(known: readonly Setting[]): string[] {
    return this.layers.flatMap(({ path, isProject, table }) =>
      keysOf(table, known).flatMap((key) => {
        const setting = known.find((candidate) => candidate.key === key);
        if (!setting) return `${key} in ${path} is not a setting`;
        return isProject && !setting.project ? `${key} in ${path} is ignored: a project cannot set it` : [];
      }),
    );
  }

  private find(setting: Setting): { value: unknown; from: string } | undefined {
    const variable = envNameOf(setting);
    const text = this.env[variable];
    if (text) return { value: fromText(setting, text), from: variable };
    for (const layer of this.layers.toReversed()) {
      if (layer.isProject && !setting.project) continue;
      const value = setting.key
        .split('.')
        .reduce<unknown>((at, part) => (isTable(at) ? at[part] : undefined), layer.table);
      if (value !== undefined) return { value, from: layer.path };
    }
    return undefined;
  }
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function keysOf(table: Record<string, unknown>, known: readonly Setting[], prefix = ''): string[] {
  return Object.entries(table).flatMap(([name, value]) => {
    const key = prefix + name;
    return isTable(value) && !known.some((setting) => setting.key === key) ? keysOf(value, known, `${key}.`) : key;
  });
}
