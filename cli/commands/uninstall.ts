import { ownerAdvice } from '../views/invocation.ts';
import { planJson } from '../views/plan.ts';
import { changeFlags, ToolkitCommand } from './base.ts';

export class Uninstall extends ToolkitCommand {
  static override summary = 'Remove every pack, all data, and then the toolkit';
  static override examples = ['<%= config.bin %> uninstall --dry-run', '<%= config.bin %> uninstall --yes'];
  static override enableJsonFlag = true;
  static override flags = changeFlags;

  async run(): Promise<object> {
    const { flags } = await this.parse(Uninstall);
    const { change } = await import('../install/change.ts');
    const { planRemove } = await import('../install/plan/remove.ts');
    const { plan, applied } = await change(this.context, this.consent(flags), (state) =>
      planRemove(this.context.home, state, { packs: Object.keys(state.packs), purge: true }),
    );
    if (!flags['dry-run'])
      this.print([applied ? 'toolkit is uninstalled.' : 'Nothing is installed.', ...ownerAdvice('remove')]);
    return { changed: applied, plan: planJson(plan) };
  }
}
