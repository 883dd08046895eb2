import * as v from 'valibot';
import type { Edit } from '../../core/edits/edit.ts';
import { lenient } from '../../core/text/validate.ts';
import { readLayers } from '../common/layers.ts';
import type { Paths } from '../paths.ts';
import type { StatusLineSetup } from '../status-line.ts';
import { layersFor, readSettings } from './settings.ts';
import { ourLine, usersPart } from './status-line-command.ts';
import { usesPowerShell } from './status-line-shell.ts';

/** The host otherwise redraws only when the session moves, and the cache expires while it does not. */
const REFRESH_SECONDS = 30;

const SettingsSchema = v.object({
  statusLine: lenient(v.object({ command: lenient(v.string()), refreshInterval: v.optional(v.unknown()) })),
});

const settingsOf = (paths: Paths): string => v.parse(v.string(), paths.settings);
const lineIn = (file: string) => readLayers([file], JSON.parse, SettingsSchema)[0]?.statusLine;

function kept(paths: Paths): string | undefined {
  return usersPart(lineIn(settingsOf(paths))?.command ?? '');
}

export const setup: StatusLineSetup = {
  kept,

  edits(paths, launcher, env) {
    const base = { file: settingsOf(paths), format: 'json', op: 'set' } as const;
    const theirs = kept(paths);
    const command = ourLine(launcher, theirs, usesPowerShell(env));
    const line: Edit =
      theirs === undefined
        ? { ...base, label: 'a status line', path: ['statusLine'], value: { type: 'command', command }, ours: {} }
        : {
            ...base,
            label: 'a status line below your own',
            path: ['statusLine', 'command'],
            value: command,
            ours: { previous: JSON.stringify(theirs) },
          };
    if (theirs !== undefined && lineIn(base.file)?.refreshInterval !== undefined) return [line];
    const label = `a redraw of the status line every ${REFRESH_SECONDS} s, for the cache's countdown`;
    return [line, { ...base, label, path: ['statusLine', 'refreshInterval'], value: REFRESH_SECONDS }];
  },

  runs: (paths, launcher) =>
    [false, true].some((shell) => lineIn(settingsOf(paths))?.command === ourLine(launcher, kept(paths), shell)),

  obstacles(paths, project) {
    const layers = layersFor(settingsOf(paths), project);
    const settings = readSettings(layers);
    const stronger = layers.find(({ scope, path }) => scope !== 'user' && lineIn(path));
    const deciding = settings.find(({ disableAllHooks }) => disableAllHooks !== undefined);
    return [
      ...(stronger ? [`${stronger.path} has a status line of its own, which the host shows instead.`] : []),
      ...(deciding?.disableAllHooks ? [`disableAllHooks in ${deciding.path} turns status lines off too.`] : []),
    ];
  },

  sample: (now) => ({
    cost: { total_cost_usd: 1.84 },
    context_window: { used_percentage: 38 },
    rate_limits: { five_hour: { used_percentage: 26, resets_at: now / 1000 + 7500 } },
    prompt_cache: { warm: true, expires_at: now / 1000 + 290 },
  }),
};
