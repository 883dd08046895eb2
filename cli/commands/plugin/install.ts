import { Args, Flags } from '@oclif/core';
import { listed } from '../../../core/text/words.ts';
import { hostNamed, hosts } from '../../../hosts/registry.ts';
import { pathAdvice } from '../../views/invocation.ts';
import { planJson } from '../../views/plan.ts';
import { wrap } from '../../views/text.ts';
import { changeFlags, fromFlag, ToolkitCommand, trustFlag } from '../base.ts';
import { packNames, packSpec } from './pack-names.ts';

export class PluginInstall extends ToolkitCommand {
  static override summary = 'Install or repair packs, wire them into your agents, and prove that they work';
  static override examples = [
    '<%= config.bin %> plugin install hooks',
    '<%= config.bin %> plugin install hooks --from ./release --host claude --yes',
    '<%= config.bin %> plugin install hooks --host codex,gemini --scope project',
    '<%= config.bin %> plugin install theirs@1.2.0 --from ./their-release --trust ./their-key.pub',
  ];
  static override strict = false;
  static override args = {
    pack: Args.string({
      required: true,
      description: "One or more packs; another person's may be NAME@VERSION",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    from: fromFlag,
    trust: trustFlag,
    host: Flags.string({
      summary: 'Hosts to wire, detected or not (default: the detected ones)',
      options: [...Object.keys(hosts), 'all', 'none'],
      multiple: true,
      multipleNonGreedy: true,
      delimiter: ',',
    }),
    scope: Flags.string({
      summary: 'Wire for all your projects, or for this one only, in files that are not committed',
      options: ['user', 'project'],
      default: 'user',
    }),
    unblock: Flags.boolean({ summary: 'Also change host settings that block the pack; removal puts them back' }),
    ...changeFlags,
  };

  async run(): Promise<object> {
    const { argv, flags } = await this.parse(PluginInstall);
    const { context } = this;
    const specs = argv.map((spec) => packSpec(String(spec)));
    const names = packNames(specs.map(({ name }) => name));
    const { choosePlacements } = await import('../../../engines/install/plan/hosts.ts');
    const { install } = await import('../../../engines/install/install.ts');
    const { reportOn } = await import('./report.ts');

    const placements = await choosePlacements(
      flags.host,
      context.env,
      flags.scope === 'project' ? context.project : undefined,
    );
    const titles = placements.map(({ host }) => hostNamed(host).title).join(', ');
    if (!flags.host)
      this.print([titles ? `Found ${titles}.` : 'No host was found on this machine, so none will be wired.', '']);

    const trust = flags.trust && (await import('../../../engines/install/source/trust.ts')).keyFrom(flags.trust);
    const packs = specs.map((spec) => ({ ...spec, placements, from: flags.from, trust }));
    const { plan, applied, needed } = await install(context, this.consent(flags), {
      packs,
      from: flags.from,
      unblock: flags.unblock,
    });
    const result = { changed: applied, plan: planJson(plan) };
    if (!needed) this.print(['Already installed: nothing was changed.']);
    if (flags['dry-run']) return result;

    const report = await reportOn(context, names, { showProof: true });
    this.print(report.lines);
    if (applied && report.activeIn.length > 0)
      this.print([
        '',
        ...wrap(`New sessions of ${listed(report.activeIn)} will use ${names.length > 1 ? 'them' : 'it'}.`),
      ]);
    const advice = pathAdvice(context.home, context.env);
    if (advice.length > 0) this.print(['', ...advice]);
    return { ...result, packs: report.json };
  }
}
