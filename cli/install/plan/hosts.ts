import { UsageError } from '../../../core/errors.ts';
import { hostNamed, hosts } from '../../../core/hosts/registry.ts';
import type { Env } from '../../../core/installation/home.ts';
import type { Placement } from '../../../core/installation/state.ts';

/** Where to wire: the hosts that `--host` names, detected or not, and without the flag those that are detected. */
export async function choosePlacements(asked: readonly string[] | undefined, env: Env): Promise<Placement[]> {
  if (asked?.includes('none') && asked.length > 1) {
    throw new UsageError('--host none cannot be combined with other hosts.', { next: 'Give one or the other.' });
  }
  const placements: Placement[] = [];
  for (const host of Object.keys(hosts)) {
    const setup = await hostNamed(host).setup();
    const chosen = asked ? asked.includes(host) || asked.includes('all') : setup.detect(env);
    if (chosen) placements.push({ host, paths: setup.locate(env) });
  }
  return placements;
}
