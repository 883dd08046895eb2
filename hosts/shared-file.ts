import * as v from 'valibot';
import { Sharing } from '../core/edits/sharing.ts';
import { machineId } from '../core/installation/machine.ts';
import { type Placement, readState } from '../core/installation/state.ts';
import type { Home } from '../core/system/home.ts';
import { readLayers } from './common/layers.ts';
import { hostNamed } from './registry.ts';

/** The host's file, if another machine has noted in it that it uses it too. */
export async function fileSharedWithOthers(home: Home, { host, paths }: Placement): Promise<string | undefined> {
  const file = (await hostNamed(host).setup()).sharedFile?.(paths);
  const [content] = file ? readLayers([file], JSON.parse, v.looseObject({})) : [];
  return content && new Sharing(content, machineId(home, readState(home))).hasOthers ? file : undefined;
}
