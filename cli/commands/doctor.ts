import { Flags } from '@oclif/core';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { DoctorFinding } from '../../engines/health/doctor/finding.ts';
import { findingLines } from '../views/findings.ts';
import { paint, wrap } from '../views/text.ts';
import { changeFlags, ToolkitCommand } from './base.ts';
import { scopeFlags } from './measure/flags.ts';

export class DoctorCommand extends ToolkitCommand {
  static override summary = 'Check the installation, and audit what your starting prompt costs';
  static override description =
    'Exits 1 if a check fails. A check that could not run is inconclusive, and shown as "?".';
  static override examples = ['<%= config.bin %> doctor', '<%= config.bin %> doctor --fix --yes'];
  static override flags = {
    fix: Flags.boolean({ summary: 'Mend the findings that are ours' }),
    ...changeFlags,
    path: scopeFlags.path,
    since: scopeFlags.since,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(DoctorCommand);
    const { checkHealth } = await import('../../engines/health/doctor/health.ts');
    let findings = await checkHealth(this.context);
    if (flags.fix && (await this.mend(findings, flags))) findings = await checkHealth(this.context);
    if (findings.some(({ verdict }) => verdict === 'fail')) process.exitCode = 1;
    this.print([paint('bold', 'Installation'), ...findingLines(findings)]);
    const audit = await this.audit(flags);
    return {
      findings: findings.map(({ remedy, ...finding }) => ({ ...finding, fixable: remedy !== undefined })),
      audit,
    };
  }

  /** Advice, which never changes the exit code. A broken config is a finding above, and must not end the report. */
  private async audit(flags: { path?: string[]; since?: string }): Promise<object> {
    const { openScope } = await import('../../engines/usage/sources/scope.ts');
    const { auditPrompt } = await import('../../engines/usage/audit/audit.ts');
    const { auditLines } = await import('../views/usage/audit.ts');
    const { scopeJson, skippedLines } = await import('../views/usage/sources.ts');
    try {
      const scope = await openScope(this.context, flags);
      const audit = await auditPrompt(scope);
      this.print(['', ...auditLines(audit), ...skippedLines(scope)]);
      return { ...audit, ...scopeJson(scope) };
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.print(['', ...wrap(`The audit of the starting prompt is inconclusive: ${messageOf(error)}`)]);
      return { inconclusive: messageOf(error) };
    }
  }

  private async mend(
    findings: readonly DoctorFinding[],
    flags: { 'dry-run': boolean; yes: boolean },
  ): Promise<boolean> {
    const remedies = findings.flatMap(({ remedy }) => remedy ?? []);
    if (remedies.length === 0) return false;
    const askFor = async (step: string): Promise<void> => {
      this.print([paint('bold', 'This will:'), ...wrap(step, '  * '), '']);
      if (!flags['dry-run']) await this.confirm(flags.yes);
    };
    await (await import('../../engines/health/doctor/mend.ts')).mend(
      this.context,
      { ...this.consent(flags), askFor },
      remedies,
    );
    return !flags['dry-run'];
  }
}
