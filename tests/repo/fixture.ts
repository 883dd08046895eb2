import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv';
import * as v from 'valibot';
import { expect, onTestFinished } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { PolicySchema } from '../../packs/graph/repo/gate/policy.ts';
import { AnalysisSchema } from '../../packs/graph/repo/receipts/analysis.ts';
import { ContextSchema, HandoffManifestSchema, IntelligenceSchema } from '../../packs/graph/repo/receipts/bundle.ts';
import { CockpitSchema } from '../../packs/graph/repo/receipts/cockpit.ts';
import { BaselineSchema, GateSchema } from '../../packs/graph/repo/receipts/gate.ts';
import { InventoryRowSchema, InventorySchema } from '../../packs/graph/repo/receipts/inventory.ts';
import { writeFiles } from '../graph/repo.ts';

export const SCHEMAS = {
  inventory: InventorySchema,
  'inventory-row': InventoryRowSchema,
  analysis: AnalysisSchema,
  cockpit: CockpitSchema,
  context: ContextSchema,
  'handoff-manifest': HandoffManifestSchema,
  'handoff-intelligence': IntelligenceSchema,
  baseline: BaselineSchema,
  gate: GateSchema,
  policy: PolicySchema,
};

export const schemaFile = (name) => join(ROOT, 'docs', 'schemas', `repo-${name}.v1.schema.json`);

const ajv = new Ajv({ strictTuples: false });
const validators = new Map();

export function errorsAgainst(name, data) {
  if (!validators.has(name)) validators.set(name, ajv.compile(JSON.parse(readFileSync(schemaFile(name), 'utf8'))));
  const validate = validators.get(name);
  return validate(data) ? [] : validate.errors;
}

/** Checks a receipt against its published schema, and that it has no field which the schema leaves out. */
export function valid(receipt, name = receipt.receipt) {
  const written = JSON.parse(JSON.stringify(receipt));
  expect(errorsAgainst(name, written)).toEqual([]);
  expect(v.parse(SCHEMAS[name], written)).toEqual(written);
  return receipt;
}

const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'test'],
    [`GIT_${role}_EMAIL`, 'test@example.invalid'],
    [`GIT_${role}_DATE`, '2026-01-01T00:00:00Z'],
  ]),
);

function gitIn(cwd) {
  const options = { cwd, env: { ...process.env, ...IDENTITY }, encoding: 'utf8', stdio: 'pipe' };
  return (...args) => execFileSync('git', args, options).trim();
}

/** A folder of files. The first `commit` makes it a repository, with the same ids on every run. */
export function folderWith(files = {}, name = 'repo') {
  const scratch = mkdtempSync(join(tmpdir(), 'receipts-'));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, name);
  mkdirSync(root);
  const write = (more) => writeFiles(root, more);
  const git = gitIn(root);
  let isRepository = false;
  const commit = (more = {}) => {
    if (!isRepository) git('init', '--quiet', '--template=', '--initial-branch=main');
    isRepository = true;
    write(more);
    git('add', '--all');
    git('-c', 'maintenance.auto=false', 'commit', '--quiet', '--allow-empty', '--message=change');
  };
  write(files);
  const read = (path) => readFileSync(join(root, path), 'utf8');
  return { scratch, root, write, read, git, commit, options: { root, grammars: join(ROOT, 'node_modules') } };
}

/** A JavaScript function of that cyclomatic complexity. */
export function branching(name, complexity) {
  const tests = Array.from({ length: complexity - 1 }, (_, n) => `  if (x === ${n}) return '${name} ${n}';\n`);
  return `export function ${name}(x) {\n${tests.join('')}  return x;\n}\n`;
}

/** Built in parts, so that this file does not look like it holds one. */
export const TOKEN = ['ghp', 'a1B2'.repeat(9)].join('_');
