import type { ToolCall, ToolKind } from '../../core/kernel/events.ts';
import { subjectOf } from '../common/subject.ts';

const KINDS = new Map<string, ToolKind>([
  ['bash', 'shell'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['webfetch', 'web'],
  ['websearch', 'web'],
]);

const SUBJECTS = ['command', 'filePath', 'pattern', 'url', 'query', 'name'];

/** A call in the neutral vocabulary, from the plugin or from a transcript. */
export function callOf(id: string, name: string, input: Readonly<Record<string, unknown>>): ToolCall {
  // An MCP tool is named `<server>_<tool>`.
  const kind = KINDS.get(name) ?? (name.includes('_') ? 'mcp' : 'other');
  return { id, name, kind, subject: subjectOf(input, SUBJECTS), input };
}
