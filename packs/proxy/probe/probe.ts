import type { PackProbe } from '../../../core/session/probe.ts';
import { proveExpand } from '../../../core/session/probe.ts';
import { checkHost } from './host.ts';

export const probe: PackProbe = { prove: proveExpand, checkHost };
