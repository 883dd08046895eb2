import { wrap } from '../../views/text.ts';
import { ToolkitCommand } from '../base.ts';

export class DaemonStatus extends ToolkitCommand {
  static override summary = "Say whether the proxy's daemon runs, where it forwards to, and what it has saved";
  static override examples = ['<%= config.bin %> daemon status', '<%= config.bin %> daemon status --json'];
  static override pack = 'proxy';

  async run(): Promise<object> {
    await this.parse(DaemonStatus);
    const { home } = this.context;
    const { daemonLine, daemonState, reportLines, reportOf } = await import('../../../packs/proxy/index.ts');
    const [daemon, report] = [await daemonState(home), reportOf(home)];
    const routes = daemon.routes.map(
      ({ host, provider, upstream, paused }) =>
        `${host}, for ${provider}, goes to ${upstream}${paused ? ` directly, because ${paused}` : ''}.`,
    );
    this.print([daemonLine(daemon), ...[...routes, ...reportLines(report)].flatMap((line) => wrap(line, '  '))]);
    if (daemon.state !== 'running') process.exitCode = 1;
    return { ...daemon, ...report };
  }
}
