import type { RepoJob } from './options.ts';
import type { Capability, RepoCapabilities, Warning } from './receipts/common.ts';

export type MissingCapability = Exclude<Capability, { status: 'available' }>;

export const CAUSES: Readonly<Record<MissingCapability['reason'], string>> = {
  'no-git-flag': 'git was turned off',
  'no-git': 'git is not on PATH',
  'no-repository': 'the folder is not in a git repository',
  'no-commits': 'the repository has no commits',
  'shallow-clone': 'the clone is shallow (git fetch --unshallow completes it)',
  'partial-clone': 'the clone is partial and lacks old files, which are never fetched',
  'git-failed': 'git could not read the repository (git fsck says why)',
  'no-grammars': 'no folder of grammars was given',
};

const LOSSES = { history: 'Churn, hotspots and coupling', syntax: 'Complexity and signatures' } as const;

/** Each capability that is not available comes with a warning. */
export function capabilitiesOf(
  job: RepoJob,
  historyLack: MissingCapability | undefined,
): { capabilities: RepoCapabilities; warnings: Warning[] } {
  const capabilities: RepoCapabilities = {
    history: historyLack ?? { status: 'available' },
    syntax: job.vendored ? { status: 'available' } : { status: 'unavailable', reason: 'no-grammars' },
  };
  const warnings = (['history', 'syntax'] as const).flatMap((name) => {
    const state = capabilities[name];
    if (state.status === 'available') return [];
    return { code: `${name}-${state.status}`, message: `${LOSSES[name]} are left out: ${CAUSES[state.reason]}.` };
  });
  return { capabilities, warnings };
}
