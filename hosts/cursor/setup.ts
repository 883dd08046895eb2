import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { listIfPresent } from '../../core/system/files/read.ts';
import { which } from '../../core/system/which.ts';
import type { Blocker, HostSetup } from '../host.ts';
import type { Paths } from '../paths.ts';
import { type CursorPaths, configDir, locate } from './paths.ts';
import { denialOf } from './rules.ts';
import { edits, hookEdit, serverEdit } from './wiring.ts';

function own(paths: Paths): CursorPaths {
  const path = v.string();
  return v.parse(v.object({ servers: path, hooks: path, cliRules: path, editorRules: path }), paths);
}

/** The editor keeps its own switches in a database, which we do not read. */
function blockers({ cliRules }: CursorPaths, project: string): Blocker[] {
  const denial = denialOf('expand', cliRules, project);
  if (!denial) return [];
  const reason = `the deny rule ${denial.rule} in ${denial.path} hides the expand tool, so nothing is shortened`;
  return [{ concerns: 'expand', reason, step: 'Remove that rule.' }];
}

/** A project's folder is named after its path. */
function sessionFiles(project: string | undefined): string[] {
  const projects = join(configDir(), 'projects');
  const slug = project?.replace(/[^a-z\d]+/gi, '-').replace(/^-/, '');
  return (slug ? [slug] : listIfPresent(projects))
    .map((name) => join(projects, name, 'agent-transcripts'))
    .flatMap((dir) => listIfPresent(dir).map((name) => join(dir, name)));
}

export const setup: HostSetup = {
  detect: (env) => existsSync(configDir()) || ['cursor', 'cursor-agent'].some((name) => which(name, env)),
  locate,
  edits: (paths, wiring) => edits(own(paths), wiring),
  serverEdit: (paths, program) => serverEdit(own(paths), program),
  hookEdit: (paths, program, on) => hookEdit(own(paths), program, on),
  blockers: (paths, project) => blockers(own(paths), project),
  sessionFiles,
  drive: async (paths, options) => (await import('./drive.ts')).drive(own(paths), options),
};
