import * as v from 'valibot';
import { recordOf } from '../core/edits/ledger.ts';
import { Sharing } from '../core/edits/sharing.ts';
import { machineId } from '../core/installation/machine.ts';
import { ownUrl } from '../core/installation/proxy.ts';
import { type Placement, readState } from '../core/installation/state.ts';
import type { Env, Home } from '../core/system/home.ts';
import { readLayers } from './common/layers.ts';
import type { Blocker } from './host.ts';
import { hostNamed } from './registry.ts';

/** The host's file, if another machine has noted in it that it uses it too. */
export async function fileSharedWithOthers(home: Home, { host, paths }: Placement): Promise<string | undefined> {
  const file = (await hostNamed(host).setup()).sharedFile?.(paths);
  const [content] = file ? readLayers([file], JSON.parse, v.looseObject({})) : [];
  return content && new Sharing(content, machineId(home, readState(home))).hasOthers ? file : undefined;
}

/** A machine that shares the host's file may have pointed it at a proxy that only that machine can reach. */
export async function otherMachinesProxy(home: Home, placement: Placement, env: Env): Promise<Blocker | undefined> {
  const file = await fileSharedWithOthers(home, placement);
  if (!file) return undefined;
  const candidates = (await hostNamed(placement.host).routing?.())?.discover(placement.paths, env).candidates ?? [];
  const made = recordOf(readState(home).ledger, file)?.applied.map(({ edit }) => edit.value) ?? [];
  if (!candidates.some(({ configured }) => ownUrl(configured) && !made.includes(configured))) return undefined;
  return {
    reason: `the base URL in ${file} leads to another machine's proxy, so no request gets through here`,
    step: 'That machine takes it out at its next prompt, or when you run "toolkit daemon start" there.',
  };
}
