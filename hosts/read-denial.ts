import { keepFresh } from '../core/system/files/fresh.ts';
import type { Env } from '../core/system/home.ts';
import { hostNamed, hosts } from './registry.ts';

/** Names the rule against reading a path, if there is one. */
export type ReadDenial = (absolutePath: string) => string | undefined;

/**
 * The rules of the host that is calling, or of every host where that is not known. The result gives the same function
 * until a file of rules changes.
 */
export async function loadReadDenial(
  projects: readonly string[],
  env: Env,
  caller?: string,
): Promise<() => ReadDenial> {
  const known = await Promise.all(
    (caller ? [hostNamed(caller)] : Object.values(hosts)).flatMap((host) => host.readRules?.() ?? []),
  );
  const places = known.flatMap((rules) => [...new Set(projects)].map((project) => ({ rules, project })));
  return keepFresh(
    () => places.flatMap(({ rules, project }) => rules.files(project, env)),
    () => {
      const all = places
        .flatMap(({ rules, project }) => rules.load(project, env))
        .filter(({ isGeneral }) => caller || !isGeneral);
      return (path) => all.find((rule) => rule.covers(path))?.source;
    },
  );
}
