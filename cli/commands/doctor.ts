import { Flags } from '@oclif/core';
import type { Finding } from '../doctor/finding.ts';
import { findingLines } from '../views/findings.ts';
import { paint, wrap } from '../views/text.ts';
import { changeFlags, ToolkitCommand } from './base.ts';

export class Doctor extends ToolkitCommand {
  static override summary = 'Check the installation, and say how to mend each finding';
  static override description =
    'Exits 1 if a check fails. A check that could not run is inconclusive, and shown as "?".';
  static override examples = ['<%= config.bin %> doctor', '<%= config.bin %> doctor --fix --yes'];
  static override enableJsonFlag = true;
  static override flags = { fix: Flags.boolean({ summary: 'Mend the findings that are ours' }), ...changeFlags };

  async run(): Promise<object> {
    const { flags } = await this.parse(Doctor);
    const { checkHealth } = await import('../doctor/health.ts');
    let findings = await checkHealth(this.context);
    if (flags.fix && (await this.mend(findings, flags))) findings = await checkHealth(this.context);
    if (findings.some(({ verdict }) => verdict === 'fail')) process.exitCode = 1;
    this.print([paint('bold', 'Installation'), ...findingLines(findings)]);
    return { findings: findings.map(({ remedy, ...finding }) => ({ ...finding, fixable: remedy !== undefined })) };
  }

  private async mend(findings: readonly Finding[], flags: { 'dry-run': boolean; yes: boolean }): Promise<boolean> {
    const remedies = findings.flatMap(({ remedy }) => remedy ?? []);
    if (remedies.length === 0) return false;
    const askFor = async (step: string): Promise<void> => {
      this.print([paint('bold', 'This will:'), ...wrap(step, '  * '), '']);
      if (!flags['dry-run']) await this.confirm(flags.yes);
    };
    await (await import('../doctor/mend.ts')).mend(this.context, { ...this.consent(flags), askFor }, remedies);
    return !flags['dry-run'];
  }
}
