// A project's settings and rules come with a clone, so they wait until the user has trusted that very content there.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { digestOf } from '../system/files/digest.ts';
import { readIfPresent } from '../system/files/read.ts';
import { replaceFile } from '../system/files/replace.ts';
import type { Home } from '../system/home.ts';

export const MAX_RULE_FILE_BYTES = 1024 * 1024;

const TrustSchema = v.object({
  /** By key, the value as JSON. */
  settings: v.record(v.string(), v.string()),
  /** By file name, the SHA-256 of its bytes. */
  rules: v.record(v.string(), v.string()),
});

export type Trust = v.InferOutput<typeof TrustSchema>;

export function trustFile(home: Home): string {
  return home.folder('data', 'trust.json');
}

function readAll(home: Home): Record<string, Trust> {
  try {
    return v.parse(v.record(v.string(), TrustSchema), JSON.parse(readIfPresent(trustFile(home))?.toString() ?? '{}'));
  } catch {
    // A damaged file trusts nothing, and `status` then names what waits.
    return {};
  }
}

export function trustIn(home: Home, project: string): Trust {
  return readAll(home)[project] ?? { settings: {}, rules: {} };
}

/** `undefined` withdraws the trust. */
export function saveTrust(home: Home, project: string, trust: Trust | undefined): void {
  const all = { ...readAll(home), [project]: trust };
  home.ensure('data');
  replaceFile(trustFile(home), `${JSON.stringify(all, null, 2)}\n`, { concurrent: true });
}

/** Trusts these values and nothing else, so that writing one key does not let in the rest of a cloned file. */
export function trustSettings(home: Home, project: string, values: Readonly<Record<string, unknown>>): void {
  const trust = trustIn(home, project);
  for (const [key, value] of Object.entries(values)) trust.settings[key] = JSON.stringify(value);
  saveTrust(home, project, trust);
}

export function projectRuleFolder(project: string): string {
  return join(project, '.toolkit', 'rules');
}

export interface RuleFile {
  path: string;
  digest: string;
  isTrusted: boolean;
}

/** In order of name. */
export function projectRuleFiles(home: Home, project: string): RuleFile[] {
  const folder = projectRuleFolder(project);
  if (!existsSync(folder)) return [];
  const { rules } = trustIn(home, project);
  return ruleFilesIn(folder).map((path) => {
    const digest = digestOfRules(path);
    return { path, digest, isTrusted: rules[basename(path)] === digest };
  });
}

export function ruleFilesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  try {
    const names = readdirSync(folder).filter((name) => /\.toml$/i.test(name));
    return names.sort().map((name) => join(folder, name));
  } catch {
    // Reading it as a file fails too, and names it among the problems.
    return [folder];
  }
}

/** What cannot be read as rules yields none, so it needs no digest. */
function digestOfRules(path: string): string {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size <= MAX_RULE_FILE_BYTES ? digestOf(readFileSync(path)).sha256 : '';
  } catch {
    return '';
  }
}

export function trustRules(home: Home, project: string, files: readonly RuleFile[]): void {
  const rules = Object.fromEntries(files.map(({ path, digest }) => [basename(path), digest]));
  saveTrust(home, project, { ...trustIn(home, project), rules });
}
