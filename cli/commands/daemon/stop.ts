import { ToolkitCommand } from '../base.ts';

const DRAIN_MS = 30_000;

export class DaemonStop extends ToolkitCommand {
  static override summary =
    "Stop the proxy's daemon once its streams have ended. An open agent, or the next one, starts it again";
  static override examples = ['<%= config.bin %> daemon stop'];
  static override pack = 'proxy';

  async run(): Promise<object> {
    await this.parse(DaemonStop);
    const { home, command } = this.context;
    const { stopDaemon, requireInstalled } = await import('../../../packs/proxy/index.ts');
    const { proxy } = requireInstalled(home);
    const outcome = await stopDaemon(home, proxy, DRAIN_MS);
    const said = {
      absent: 'The daemon was not running.',
      stopped: 'The daemon has stopped.',
      draining: 'The daemon has closed its port, and ends with its last stream.',
    };
    this.print([
      said[outcome],
      ...(proxy.bypassed ? [] : [`Your agents still point at it. To go direct: ${command('off')}`]),
    ]);
    return { outcome };
  }
}
