import { Args, Flags } from '@oclif/core';
import { allSettings } from '../../settings.ts';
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
  static override enableJsonFlag = true;
  static override args = { file: Args.string({ required: true, description: 'The list', ignoreStdin: true }) };
  static override flags = {
    check: Flags.boolean({ summary: 'Change nothing, and exit 1 if something differs' }),
    ...changeFlags,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(PluginSync);
    const { readSyncFile } = await import('../../install/sync/file.ts');
    const { sync } = await import('../../install/sync/sync.ts');
    const { changesNothing } = await import('../../install/plan/plan.ts');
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
    if (!differed) this.print([`The installation matches ${args.file}.`]);
    if (differed && flags.check) process.exitCode = 1;
    if (applied) {
      const { reportOn } = await import('./report.ts');
      this.print((await reportOn(this.context, Object.keys(file.packs), { showProof: false })).lines);
    }
    return { differed, changed: differed && !dryRun, settings, plan: planJson(plan) };
  }
}
