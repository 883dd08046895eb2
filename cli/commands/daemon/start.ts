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
    const { daemonLine, daemonState, moveFrom, retryTrials, startAndReview } = await import(
      '../../../packs/proxy/index.ts'
    );
    const installer = (await import('../../../engines/install/apply/packs.ts')).installerFor(context);
    const { state, port } = await daemonState(context.home);
    const isTaken = state === 'port-taken';
    if (!(await (isTaken ? moveFrom(context, installer, port) : startAndReview(context, installer))))
      process.exitCode = 1;
    if (isTaken) this.print([`Another program has port ${port}. Restart the agents that are open.`]);
    if (flags.retry) retryTrials(context.home);
    const daemon = await daemonState(context.home);
    this.print([daemonLine(daemon)]);
    return daemon;
  }
}
