import { withNotice } from '../../../core/kernel/notice.ts';
import { counted, grouped, headOf } from '../../../core/kernel/text.ts';
import type { Candidate } from './cuts.ts';

const SUBJECT_LENGTH = 48;

/** Says what was there. The call stands beside it, so a hint at its subject is enough. */
export function stubOf({ use, part, reason }: Candidate, original: string, id: string): string {
  if (part === 'input') return withNotice('', `this old input, ${grouped(original.length)} characters`, id);
  const subject = use.call.subject.replaceAll(/\s+/g, ' ');
  const end = use.call.kind === 'read' ? subject.split(/[/\\]/).at(-1) : subject;
  const what = `${reason} ${use.failed ? 'error' : 'result'} of ${headOf(end || use.call.name, SUBJECT_LENGTH)}`;
  return withNotice('', `${what}, ${counted(original.trimEnd().split('\n').length, 'line')}`, id);
}
