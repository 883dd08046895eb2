import { Args, Flags } from '@oclif/core';
import type { PackHealth } from '../../../core/session/pack-health.ts';
import { allSettings } from '../../../engines/settings.ts';
import { planJson } from '../../views/plan.ts';
import { changeFlags, ToolkitCommand } from '../base.ts';

export class PluginSync extends ToolkitCommand {
  static override summary = 'Make the installation match a pinned list of packs and settings, without asking';
  static override description = `The list is TOML or JSON. Packs that it does not name are removed, and keep their data.

version = "0.1.0"
from = "./release"
hosts = ["claude"]
packs = ["hooks"]
settings = { archive.max_days = 7 }`;
  static override examples = [
    '<%= config.bin %> plugin sync toolkit.toml',
    '<%= config.bin %> plugin sync toolkit.toml --check',
  ];
  static override args = { file: Args.string({ required: true, description: 'The list', ignoreStdin: true }) };
  static override flags = {
    check: Flags.boolean({ summary: 'Change nothing, and exit 1 if something differs or a listed pack does not work' }),
    ...changeFlags,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(PluginSync);
    const { readSyncFile } = await import('../../../engines/install/sync/file.ts');
    const { sync } = await import('../../../engines/install/sync/sync.ts');
    const { changesNothing } = await import('../../../engines/install/plan/plan.ts');
    const known = await allSettings();
    const file = readSyncFile(args.file, known);
    const dryRun = flags.check || flags['dry-run'];
    const { plan, applied, settings } = await sync(
      this.context,
      this.consent({ 'dry-run': dryRun, yes: true }),
      file,
      known,
    );

    const differed = !changesNothing(plan) || settings.length > 0;
    this.print(settings.map((key) => `${dryRun ? 'Would set' : 'Set'} ${key} = ${JSON.stringify(file.settings[key])}`));
    if (differed && flags.check) process.exitCode = 1;
    if (applied) {
      const { reportOn } = await import('./report.ts');
      this.print((await reportOn(this.context, Object.keys(file.packs), { showProof: false })).lines);
    }
    const packs = flags.check ? await this.checkPacks(Object.keys(file.packs)) : undefined;
    if (!differed && !process.exitCode) this.print([`The installation matches ${args.file}.`]);
    return { differed, changed: differed && !dryRun, settings, plan: planJson(plan), packs };
  }

  /** Files that match prove nothing: a pack may be blocked, damaged or switched off. */
  private async checkPacks(names: readonly string[]): Promise<object[]> {
    const { statusOf } = await import('../../../engines/health/status/status.ts');
    const { statusJson, statusLines } = await import('../../views/status.ts');
    const packs = await statusOf(this.context, names);
    this.print(statusLines(packs.filter(({ state }) => state === 'inert' || state === 'degraded')));
    const { isOff } = this.context.home;
    if (isOff) this.context.warn(`toolkit is switched off. To switch it on: ${this.context.command('on')}`);
    // A limit of the host, or a step that is left to the user, degrades a pack that still works.
    const fails = ({ state, fix }: PackHealth): boolean =>
      state === 'inert' || (state === 'degraded' && fix !== undefined);
    if (isOff || packs.some((pack) => [pack, ...pack.hosts].some(fails))) process.exitCode = 1;
    return statusJson(packs);
  }
}
