import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { which } from '../../core/system/which.ts';
import type { HostSetup } from '../host.ts';
import type { Paths } from '../paths.ts';
import { blockers } from './blockers.ts';
import { configDir, locate, type OpenCodePaths } from './paths.ts';
import { edits, serverEdit } from './wiring.ts';

function own(paths: Paths): OpenCodePaths {
  return v.parse(v.object({ config: v.string(), plugin: v.string() }), paths);
}

/** There is no `hookEdit`: OpenCode has plugins, and no hooks that run a program. */
export const setup: HostSetup = {
  detect: (env) => existsSync(configDir(env)) || which('opencode', env) !== undefined,
  locate,
  edits: (paths, wiring) => edits(own(paths), wiring),
  serverEdit: (paths, program) => serverEdit(own(paths), program),
  blockers: (paths, project) => blockers(own(paths), project),
  drive: async (paths, options) => (await import('./drive.ts')).drive(own(paths), options),
};
