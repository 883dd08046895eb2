import { join } from 'node:path';
import type { PackContext } from '../../core/session/context.ts';

export type NotesLocation = Pick<PackContext, 'home' | 'project' | 'scratch'>;

export function databasePath({ home, scratch }: NotesLocation): string {
  return join(scratch ?? home.folder('packs', 'memory'), 'memory.db');
}
