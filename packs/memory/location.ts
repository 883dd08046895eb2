import type { PackContext } from '../../core/session/context.ts';

export type NotesLocation = Pick<PackContext, 'home' | 'project'>;

export function databasePath({ home }: NotesLocation): string {
  return home.folder('packs', 'memory', 'memory.db');
}
