import { Flags } from '@oclif/core';
import { ToolkitCommand } from '../base.ts';

export class DaemonStart extends ToolkitCommand {
  static override summary = "Start the proxy's daemon, on a new port if another program has taken its own";
  static override examples = ['<%= config.bin %> daemon start', '<%= config.bin %> daemon start --retry'];
  static override pack = 'proxy';
  static override flags = {
    retry: Flags.boolean({ summary: 'Also give the models whose trial failed a new one' }),
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(DaemonStart);
    const { context } = this;
    const { lifecycle, daemonLine, daemonState, retryTrials } = await import('../../../packs/proxy/index.ts');
    const found = await daemonState(context.home);
    const { moveFrom, reviewRoutes } = await import('../../../engines/install/relay/switch.ts');
    if (found.state === 'port-taken') {
      if (!(await moveFrom(context, DaemonStart.pack, found.port))) process.exitCode = 1;
      this.print([`Another program has port ${found.port}. Restart the agents that are open.`]);
    } else {
      await lifecycle.start(context);
      if (!(await reviewRoutes(context, DaemonStart.pack))) process.exitCode = 1;
    }
    if (flags.retry) retryTrials(context.home);
    const daemon = await daemonState(context.home);
    this.print([daemonLine(daemon)]);
    return daemon;
  }
}
