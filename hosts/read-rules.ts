import { keepFresh } from '../core/system/files/fresh.ts';
import type { Env } from '../core/system/home.ts';
import { hostNamed, hosts } from './registry.ts';

export interface ReadRule {
  /** The rule and the file that it is in, for a message. */
  source: string;
  covers(absolutePath: string): boolean;
  /** A host's default, or a stance on all tools. It singles out no file, so it binds only that host's own calls. */
  isGeneral?: boolean;
}

/** What a host's own read tool would refuse, or ask about first. */
export interface ReadRules {
  /** Where rules may be, whether or not the files exist. */
  files(project: string, env: Env): string[];
  load(project: string, env: Env): ReadRule[];
}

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
