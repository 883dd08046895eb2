import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../../engines/context.ts';
import type { PackStatus } from '../../../engines/health/status/status.ts';
import type { ScopeOptions } from './overview.ts';

export async function status(context: Context): Promise<PackStatus[]> {
  return (await import('../../../engines/health/status/status.ts')).statusOf(context);
}

/** The second half of `doctor`, without its title. */
export async function audit(context: Context, { path, since }: ScopeOptions): Promise<string[]> {
  const { openScope } = await import('../../../engines/usage/sources/scope.ts');
  const { auditPrompt } = await import('../../../engines/usage/audit/audit.ts');
  const { auditLines } = await import('../../views/usage/audit.ts');
  const lines = auditLines(await auditPrompt(await openScope(context, { path, since })));
  return lines.slice(1).map(stripVTControlCharacters);
}
