import type { Edit } from '../../core/edits/edit.ts';
import type { Program } from '../host.ts';

/** A server in the table at `path`, as `command` and `args` with any `more` fields. Its arguments tell it from others. */
export function listedServer(
  table: Pick<Edit, 'file' | 'format' | 'path'>,
  { pack, command, args }: Program,
  more: object = {},
): Edit {
  const entry = { path: [...table.path, pack], value: { ...more, command, args }, identity: { args } };
  return { ...table, ...entry, label: `the MCP server "${pack}"`, op: 'set' };
}
