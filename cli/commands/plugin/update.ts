import { readState } from '../../../core/installation/state.ts';
import { planJson } from '../../views/plan.ts';
import { changeFlags, fromFlag, ToolkitCommand } from '../base.ts';

export class PluginUpdate extends ToolkitCommand {
  static override summary = 'Update the installed packs, and finish installs that could not reach their source';
  static override examples = [
    '<%= config.bin %> plugin update',
    '<%= config.bin %> plugin update --from ./release --yes',
  ];
  static override enableJsonFlag = true;
  static override flags = { from: fromFlag, ...changeFlags };

  async run(): Promise<object> {
    const { flags } = await this.parse(PluginUpdate);
    const { install } = await import('../../install/install.ts');
    const { reportOn } = await import('./report.ts');
    const records = Object.entries(readState(this.context.home).packs);
    if (records.length === 0) return { changed: false };
    const packs = new Map(records.map(([name, { placements }]) => [name, placements]));
    const from = flags.from ?? records.map(([, { source }]) => source).find(Boolean);
    const { plan, applied } = await install(this.context, this.consent(flags), { packs, from });
    if (applied) this.print((await reportOn(this.context, [...packs.keys()], { showProof: false })).lines);
    return { changed: applied, plan: planJson(plan) };
  }
}
