import type { ToolCall, ToolKind } from '../../core/kernel/events.ts';
import { subjectOf } from '../common/subject.ts';

const KINDS = new Map<string, ToolKind>([
  ['Bash', 'shell'],
  ['PowerShell', 'shell'],
  ['Read', 'read'],
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['Write', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Grep', 'search'],
  ['Glob', 'search'],
  ['WebFetch', 'web'],
  ['WebSearch', 'web'],
]);

const SUBJECTS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'skill', 'description'];

/** A call in the neutral vocabulary, from a hook's payload or from a transcript. */
export function callOf(id: string, name: string, input: Readonly<Record<string, unknown>>): ToolCall {
  const kind = name.startsWith('mcp__') ? 'mcp' : (KINDS.get(name) ?? 'other');
  return { id, name, kind, subject: subjectOf(input, SUBJECTS), input };
}
