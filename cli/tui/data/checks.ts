import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../install/context.ts';
import type { PackStatus } from '../../status/status.ts';
import type { ScopeOptions } from './overview.ts';

export async function status(context: Context): Promise<PackStatus[]> {
  return (await import('../../status/status.ts')).statusOf(context);
}

/** The second half of `doctor`, without its title. */
export async function audit(context: Context, { path, since }: ScopeOptions): Promise<string[]> {
  const { openScope } = await import('../../measure/sources/scope.ts');
  const { auditPrompt } = await import('../../measure/audit/audit.ts');
  const { auditLines } = await import('../../measure/views/audit.ts');
  const lines = auditLines(await auditPrompt(await openScope(context, { path, since })));
  return lines.slice(1).map(stripVTControlCharacters);
}
