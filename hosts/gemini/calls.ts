import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { ToolCall, ToolKind } from '../../core/kernel/events.ts';
import { subjectOf } from '../common/subject.ts';

const KINDS = new Map<string, ToolKind>([
  ['run_shell_command', 'shell'],
  ['read_file', 'read'],
  ['read_many_files', 'read'],
  ['replace', 'edit'],
  ['write_file', 'edit'],
  ['glob', 'search'],
  ['list_directory', 'search'],
  ['grep_search', 'search'],
  ['search_file_content', 'search'],
  ['web_fetch', 'web'],
  ['google_web_search', 'web'],
]);

const SUBJECTS = ['command', 'file_path', 'absolute_path', 'pattern', 'dir_path', 'query', 'name'];

export const OUR_PREFIX = `mcp_${SERVER_NAME}_`;

/** A call in the neutral vocabulary, from a hook's payload or from a transcript. */
export function callOf(id: string, name: string, input: Readonly<Record<string, unknown>>): ToolCall {
  const kind = name.startsWith('mcp_') ? 'mcp' : (KINDS.get(name) ?? 'other');
  return { id, name, kind, subject: subjectOf(input, SUBJECTS), input };
}
