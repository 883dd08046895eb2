import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { which } from '../../core/system/which.ts';
import type { HostSetup } from '../host.ts';
import type { Paths } from '../paths.ts';
import { blockers } from './blockers.ts';
import { configDir, type GeminiPaths, locate } from './paths.ts';
import { edits, hookEdit, serverEdit } from './wiring.ts';

function own(paths: Paths): GeminiPaths {
  return v.parse(v.object({ settings: v.string(), userDir: v.string() }), paths);
}

export const setup: HostSetup = {
  detect: (env) => existsSync(configDir(env)) || which('gemini', env) !== undefined,
  locate,
  edits: (paths, wiring) => edits(own(paths), wiring),
  serverEdit: (paths, program) => serverEdit(own(paths), program),
  hookEdit: (paths, program, on) => hookEdit(own(paths), program, on),
  blockers: (paths, project) => blockers(own(paths), project),
  drive: async (paths, options) => (await import('./drive.ts')).drive(own(paths), options),
};
