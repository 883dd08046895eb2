import { join } from 'node:path';
import type { PackContext } from '../../core/session/context.ts';

export type Place = Pick<PackContext, 'home' | 'project' | 'scratch'>;

export function databasePath({ home, scratch }: Place): string {
  return join(scratch ?? home.folder('packs', 'memory'), 'memory.db');
}
