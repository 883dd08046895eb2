import { rmSync, writeFileSync } from 'node:fs';
import { changeFlags, ToolkitCommand } from './base.ts';

/** The switch is a file that every hook call looks for, so it works even with a broken config or database. */
export class Off extends ToolkitCommand {
  static override summary = 'Let everything pass through untouched, at once, in running sessions too';
  static override examples = ['<%= config.bin %> off'];
  static override readsState = false;
  static override enableJsonFlag = true;
  static override flags = changeFlags;

  async run(): Promise<object> {
    const { flags } = await this.parse(Off);
    const { home, command } = this.context;
    if (flags['dry-run']) this.print(['Dry run: toolkit would be switched off.']);
    else {
      home.ensure();
      writeFileSync(home.offSwitch, '', { mode: 0o600 });
      this.print([
        'toolkit is off: everything passes through, and expand still works.',
        `To switch it on: ${command('on')}`,
      ]);
    }
    return { off: home.isOff };
  }
}

export class On extends ToolkitCommand {
  static override summary = 'Switch toolkit back on';
  static override examples = ['<%= config.bin %> on'];
  static override readsState = false;
  static override enableJsonFlag = true;
  static override flags = changeFlags;

  async run(): Promise<object> {
    const { flags } = await this.parse(On);
    const { home } = this.context;
    if (!flags['dry-run']) rmSync(home.offSwitch, { force: true });
    this.print([flags['dry-run'] ? 'Dry run: toolkit would be switched on.' : 'toolkit is on.']);
    return { off: home.isOff };
  }
}
