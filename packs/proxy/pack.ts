import { exclusionsIn } from '../../core/config/switches.ts';
import type { Feature } from '../../core/kernel/feature.ts';
import type { PackContext } from '../../core/session/context.ts';
import type { PackCode } from '../../core/session/pack.ts';
import { toonFeature } from './first-sight/toon-feature.ts';
import { PACK } from './name.ts';
import { rulesOf, service, settings, toon } from './settings.ts';

function daemonFeature({ home }: PackContext): Feature<'session-start' | 'prompt'> {
  return {
    pack: PACK,
    name: 'daemon',
    // First, so that nothing is spent on a prompt that is then held.
    order: 1,
    essential: true,
    events: ['session-start', 'prompt'],
    reads: 'machine',
    decide: async (event) => (await import('./daemon/before-prompt.ts')).checkDaemon(home, event),
  };
}

export const pack: PackCode = {
  settings,
  scratchSettings: { [service.key]: false },
  features: (context) => [daemonFeature(context), ...(context.config.get(toon) ? [toonFeature] : [])],
  instructions: 'Cleared results are in expand.',
  tools: async () => [(await import('../../core/session/expand-tool.ts')).expandTool],
  runBesideServer: async (home) => (await import('./daemon/keep.ts')).keepDaemon(home),
  async findings({ home }) {
    const { fault, isUnchecked } = (await import('./spend/rules.ts')).readSpendRules(home, process.env);
    const effect = isUnchecked ? 'a spend limit cannot be checked' : 'the last good spend limits hold';
    return fault ? [{ reason: `${effect}: ${fault}` }] : [];
  },
  async replay({ config }) {
    const { archivePolicy } = await import('./archive/replay.ts');
    return { history: [archivePolicy(rulesOf(config), () => exclusionsIn(config, ''))] };
  },
  policies: async () => ({ archive: (await import('./archive/recorded.ts')).rerun }),
  requests: async (home) => (await import('./report.ts')).billedRequests(home),
  carries: async (home) => (await import('./report.ts')).carriesEdits(home),
  async notes({ home }) {
    const { reportLines, reportOf } = await import('./report.ts');
    return reportLines(reportOf(home));
  },
  databases: async (home) => [(await import('./records/records.ts')).keptRecords(home)],
  installSteps: async () => (await import('./install-steps.ts')).installSteps,
  probe: async () => (await import('./probe/host.ts')).probe,
};
