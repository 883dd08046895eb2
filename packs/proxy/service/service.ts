import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { dirname } from 'node:path';
import { execa } from 'execa';
import * as v from 'valibot';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { removeIfEmpty } from '../../../core/system/files/remove.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import type { Env, Home } from '../../../core/system/home.ts';
import { validateJson } from '../../../core/text/validate.ts';
import { PACK } from '../name.ts';
import { launchd } from './launchd.ts';
import { logonTask } from './logon-task.ts';
import type { Manager, Service, System } from './manager.ts';
import { systemd } from './systemd.ts';

const MANAGERS: Partial<Record<NodeJS.Platform, Manager>> = { linux: systemd, darwin: launchd, win32: logonTask };
const COMMAND_MS = 15_000;

/** What was put outside the data dir, written down before it is. */
const RecordSchema = v.object({ file: v.string(), createdDirs: v.array(v.string()) });

export interface ServicePlatform {
  platform: NodeJS.Platform;
  system: System;
}

function thisMachine(env: Env): ServicePlatform {
  const run: System['run'] = async (program, ...args) =>
    (await execa(program, args, { env, extendEnv: false, stdin: 'ignore', timeout: COMMAND_MS })).stdout;
  let user: System['user'];
  try {
    user = userInfo();
  } catch {
    // A container may have no entry for its user.
  }
  return { platform: process.platform, system: { run, env, homeDir: homedir(), user } };
}

function recordPath(home: Home): string {
  return home.folder('packs', PACK, 'service.json');
}

function recordIn(home: Home): v.InferOutput<typeof RecordSchema> | undefined {
  const text = readIfPresent(recordPath(home))?.toString();
  return text === undefined ? undefined : validateJson(RecordSchema, text, recordPath(home), 'Delete that file.');
}

function serviceOf(home: Home): Omit<Service, 'file'> {
  const name = `toolkit-proxy-${createHash('sha256').update(home.root).digest('hex').slice(0, 8)}`;
  return { name, launcher: home.launcher, dataDir: home.folder('packs', PACK) };
}

export function serviceFile(home: Home): string | undefined {
  return recordIn(home)?.file;
}

/** Does nothing on a system that has no user services. */
export async function registerService(home: Home, env: Env, { platform, system } = thisMachine(env)): Promise<void> {
  const manager = MANAGERS[platform];
  if (!manager || !(await manager.isAvailable(system))) return;
  const known = recordIn(home);
  const service = { ...serviceOf(home), file: known?.file ?? (await manager.fileFor(serviceOf(home), system)) };
  const createdDirs = [...(known?.createdDirs ?? [])];
  home.ensure('packs', PACK);
  for (let dir = dirname(service.file); !existsSync(dir); dir = dirname(dir)) createdDirs.push(dir);
  replaceFile(recordPath(home), JSON.stringify({ file: service.file, createdDirs }));
  mkdirSync(dirname(service.file), { recursive: true });
  replaceFile(service.file, manager.definition(service, system));
  try {
    await manager.enable(service, system);
  } catch (error) {
    await unregisterService(home, env, { platform, system });
    throw error;
  }
}

export async function unregisterService(home: Home, env: Env, { platform, system } = thisMachine(env)): Promise<void> {
  const known = recordIn(home);
  if (!known) return;
  // It may have been taken out by hand. Without its file it cannot start again in any case.
  await MANAGERS[platform]?.disable({ ...serviceOf(home), file: known.file }, system).catch(() => undefined);
  rmSync(known.file, { force: true });
  known.createdDirs.every(removeIfEmpty);
  rmSync(recordPath(home));
}
