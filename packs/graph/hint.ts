import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Feature } from '../../core/kernel/feature.ts';
import { grouped } from '../../core/kernel/text.ts';
import type { PackContext } from '../../core/session/context.ts';
import { connect } from '../../core/store/database.ts';
import { pathWithin } from '../../core/system/files/paths.ts';
import { realPathOf } from './files/root.ts';
import { indexPath } from './index/database.ts';
import { hintLines } from './settings.ts';

/** One hint for each agent, before its first whole read of a large indexed file. The read always goes ahead. */
export function hintFeature(context: PackContext): Feature<'tool-call'> {
  return {
    pack: 'graph',
    name: 'hint',
    order: 60,
    events: ['tool-call'],
    reads: 'machine',
    decide({ call, origin, noContext }) {
      const least = context.config.get(hintLines);
      // In every host's read tool, a number is an offset or a limit.
      const isWhole = !Object.values(call.input ?? {}).some((value) => typeof value === 'number');
      if (call.kind !== 'read' || !isWhole || least === 0 || noContext) return undefined;
      const lines = linesIfOutlined(context, origin.project, call.subject);
      if (lines < least) return undefined;
      const isFirst = context
        .store()
        .sessionState.update('graph', origin, { largeReads: 0 }, (state) => state.largeReads++ === 0);
      if (!isFirst) return undefined;
      const text = `This file has ${grouped(lines)} lines. For part of a large file, the toolkit tool read takes view "map" or a symbol, and context takes a task.`;
      return {
        action: 'inject',
        reason: 'a whole read of a large file',
        items: [{ id: 'large-read', priority: 90, text }],
      };
    },
  };
}

/** 0 unless the index has definitions for the file. A hint is not worth waiting for, or repairing, an index. */
function linesIfOutlined({ home }: PackContext, root: string, file: string): number {
  const path = pathWithin(root, realPathOf(resolve(root, file)));
  if (!path || !existsSync(indexPath(home, root))) return 0;
  const db = connect(home, indexPath(home, root), { timeout: 0, fileMustExist: true });
  try {
    const sql = 'SELECT lines FROM files WHERE path = ? AND EXISTS (SELECT 1 FROM definitions WHERE file = id)';
    return db.prepare<[string], number>(sql).pluck().get(path) ?? 0;
  } catch {
    return 0;
  } finally {
    db.close();
  }
}
