import type { Env } from '../core/system/home.ts';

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
