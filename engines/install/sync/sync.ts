import { isDeepStrictEqual } from 'node:util';
import { Config } from '../../../core/config/config.ts';
import type { Setting } from '../../../core/config/setting.ts';
import { writeSettings } from '../../../core/config/write.ts';
import { ToolkitError } from '../../../core/errors.ts';
import type { State } from '../../../core/installation/state.ts';
import type { Context } from '../../context.ts';
import { withLock } from '../apply/lock.ts';
import { type Changed, type Consent, change } from '../change.ts';
import { Draft } from '../plan/draft.ts';
import { choosePlacements } from '../plan/hosts.ts';
import { draftInstall } from '../plan/install.ts';
import { isOwnPack } from '../plan/own.ts';
import type { Plan } from '../plan/plan.ts';
import type { SyncFile } from './file.ts';

export interface Synced extends Changed {
  /** The keys whose value in `config.toml` differed from the list's. */
  settings: string[];
}

/** Makes the installation equal to the list: packs that it does not name are removed, and keep their data. */
export async function sync(
  context: Context,
  consent: Consent,
  file: SyncFile,
  known: readonly Setting[],
): Promise<Synced> {
  const { home } = context;
  const stored = Config.load(home, home.root, {});
  const settings = known
    .filter(
      (setting) => setting.key in file.settings && !isDeepStrictEqual(stored.get(setting), file.settings[setting.key]),
    )
    .map(({ key }) => key);
  const changed = await change(context, consent, (state) => planSync(context, state, file));
  if (settings.length > 0 && !consent.dryRun) {
    await withLock(context, async () => writeSettings(home.configFile, file.settings));
  }
  return { ...changed, settings };
}

async function planSync(context: Context, state: State, file: SyncFile): Promise<Plan> {
  const draft = new Draft(context.home, state);
  const placements = await choosePlacements(file.hosts, context.env);
  for (const [name, record] of Object.entries(draft.after.packs)) {
    if (!(name in file.packs)) delete draft.after.packs[name];
    else if (file.hosts)
      record.placements = record.placements.filter(({ host }) => placements.some((kept) => kept.host === host));
  }

  const listed = Object.entries(file.packs);
  const versions = new Set(
    [file.version, ...listed.map(([name, { version }]) => isOwnPack(name) && version)].filter(Boolean),
  );
  if (versions.size > 1) {
    throw new ToolkitError(
      `The list gives toolkit and its own packs different versions: ${[...versions].join(', ')}.`,
      {
        next: 'They share one version. Set it once, at the top.',
      },
    );
  }
  draft.after.pin = [...versions][0] || undefined;

  // Where the pinned version is in place, a check or a repeat needs no source.
  const { pin, runtime } = draft.after;
  const from = pin !== undefined && pin === runtime?.version ? undefined : file.from;
  const packs = listed.map(([name, pack]) => (isOwnPack(name) ? { name, placements } : { name, placements, ...pack }));
  await draftInstall(context, draft, { packs, from });
  return draft.finish();
}
