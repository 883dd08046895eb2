import { tmpdir } from 'node:os';
import { dirname, join, parse as parsePath, resolve } from 'node:path';
import { parse } from 'smol-toml';
import * as v from 'valibot';
import { isWithin, withHome } from '../../core/system/files/paths.ts';
import type { Env } from '../../core/system/home.ts';
import { expandBraces } from '../../core/text/braces.ts';
import { lenient } from '../../core/text/validate.ts';
import { names, readLayers } from '../common/layers.ts';
import { coveredBy, formsOf } from '../common/path-patterns.ts';
import type { ReadRule, ReadRules } from '../read-rules.ts';
import { configDir, projectConfig, requirementsFile, systemConfigs } from './paths.ts';

/** Codex reads through its shell, so what it may read is set by the sandbox's permission profile. */

const AccessSchema = v.union([v.string(), v.record(v.string(), v.string())]);
const ProfileSchema = v.object({
  extends: lenient(v.string()),
  filesystem: lenient(v.record(v.string(), lenient(AccessSchema))),
  deny_read: names,
});
const LayerSchema = v.object({
  default_permissions: lenient(v.string()),
  permissions: lenient(v.record(v.string(), lenient(ProfileSchema))),
});

type Layer = v.InferOutput<typeof LayerSchema> & { path: string };

interface Entry {
  /** Absolute. It may be a glob. */
  target: string;
  denies: boolean;
  source: string;
}

const GLOB = /[*?[\]]/;

/** Weakest first. */
function files(project: string, env: Env): string[] {
  const { over, under } = systemConfigs();
  const user = join(configDir(env), 'config.toml');
  return [under, user, projectConfig(project), over, requirementsFile()];
}

function placeOf(key: string, project: string): string | undefined {
  if (!key.startsWith(':')) return withHome(key);
  const special: Record<string, string> = {
    ':root': parsePath(project).root,
    ':workspace_roots': project,
    ':project_roots': project,
    ':tmpdir': tmpdir(),
    ':slash_tmp': '/tmp',
  };
  return special[key];
}

/** A profile's entries over those of the profiles that it extends. Every built-in profile reads the whole disk. */
function entriesOf(name: string, layers: readonly Layer[], project: string, seen: readonly string[] = []): Entry[] {
  if (name.startsWith(':'))
    return [parsePath(project).root, project].map((target) => ({ target, denies: false, source: name }));
  if (seen.includes(name)) return [];
  const parent = layers.map(({ permissions }) => permissions?.[name]?.extends).findLast(Boolean);
  const own = layers.flatMap(({ permissions, path }) =>
    Object.entries(permissions?.[name]?.filesystem ?? {}).flatMap(([key, value = {}]) => {
      const place = formsOf(placeOf(key, project) ?? '').at(-1);
      if (!place) return [];
      return Object.entries(typeof value === 'string' ? { '.': value } : value).map(([below, access]) => {
        const denies = access !== 'read' && access !== 'write';
        const target = resolve(project, place, below);
        const source = `"${below === '.' ? key : below}" = "${access}" in the profile ${name} in ${path}`;
        return { target: denies ? target : target.replace(/[/\\]\*\*$/, ''), denies, source };
      });
    }),
  );
  const inherited = parent ? entriesOf(parent, layers, project, [...seen, name]) : [];
  return [...new Map([...inherited, ...own].map((entry) => [entry.target, entry])).values()];
}

function denial({ target, source }: Omit<Entry, 'denies'>, project: string): ReadRule {
  // The project's own name may have brackets in it.
  const base = isWithin(project, target) ? project : parsePath(target).root;
  const rest = target.slice(base.length).replaceAll('\\', '/').replace(/^\/?/, '/');
  if (GLOB.test(rest)) return { source, covers: coveredBy(base, expandBraces(rest).join('\n')) };
  const forms = formsOf(target);
  return { source, covers: (path) => forms.some((form) => isWithin(form, path)) };
}

function rulesOf(layers: readonly Layer[], project: string): ReadRule[] {
  const choosing = layers.findLast((layer) => layer.default_permissions);
  if (!choosing?.default_permissions) return [];
  const entries = entriesOf(choosing.default_permissions, layers, project);
  // On Linux nothing below a denied path of the project can be read, whatever a longer entry says.
  const final = entries.filter(
    ({ target, denies }) => denies && target !== project && (GLOB.test(target) || isWithin(project, target)),
  );
  const longestFirst = entries
    .filter((entry) => !final.includes(entry))
    .sort((a, b) => b.target.length - a.target.length);
  const notGranted: ReadRule = {
    source: `the profile ${choosing.default_permissions}, chosen in ${choosing.path}`,
    isGeneral: true,
    covers: (path) => longestFirst.find(({ target }) => isWithin(target, path))?.denies ?? true,
  };
  return [...final.map((entry) => denial(entry, project)), notGranted];
}

export const readRules: ReadRules = {
  files,
  load(named, env) {
    const layers = readLayers(files(named, env), parse, LayerSchema);
    const project = formsOf(named).at(-1) ?? named;
    const required = layers.flatMap(({ permissions, path }) =>
      (permissions?.filesystem?.deny_read ?? []).map((glob) =>
        denial({ target: resolve(dirname(path), withHome(glob)), source: `deny_read in ${path}` }, project),
      ),
    );
    // A project's file counts only if the user trusts it. So both readings are obeyed, and a clone can lift no rule.
    const own = layers.filter(({ path }) => path !== projectConfig(named));
    return [...required, ...rulesOf(layers, project), ...(own.length < layers.length ? rulesOf(own, project) : [])];
  },
};
