import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Config } from '../../../core/config/config.ts';
import { exclusionsIn } from '../../../core/config/switches.ts';
import { projectRuleFiles, trustRules } from '../../../core/config/trust.ts';
import { dispatch } from '../../../core/kernel/dispatch.ts';
import { Store } from '../../../core/store/store.ts';
import { Home } from '../../../core/system/home.ts';
import { pack } from '../../../packs/hooks/pack.ts';
import { Sandbox } from '../../harness/sandbox.ts';

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('\n');

/** The pack's features behind the real dispatch, with a real store. `files` are written into the project, and its rules trusted. */
export function agent({ env = {}, files = {} } = {}) {
  const { dataDir, project } = Sandbox.create();
  const home = new Home(dataDir);
  const write = (path, text) => {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
    trustRules(home, project, projectRuleFiles(home, project));
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const store = new Store(home, { retention: () => ({ maxBytes: 1e9, maxDays: 30 }), inMemory: true });
  onTestFinished(() => store[Symbol.dispose]());
  const context = { home, project, config: Config.load(home, project, env), store: () => store };
  const features = pack.features(context);
  const ports = {
    elapsed: () => 0,
    exclusions: ({ session }) => exclusionsIn(context.config, session),
    deadlineMs: 60_000,
    archive: (text) => store.archive.put(Buffer.from(text), { pack: 'hooks', project, subject: '' }),
    record: (event, rows) => store.measurements.recordDecisions(event, rows),
  };
  const send = async (subject, text, { call, session = '', ...result } = {}) => {
    const { replacement, rows } = await dispatch(
      {
        type: 'tool-result',
        origin: { host: 'test', session, project },
        call: { id: '', name: 'Bash', kind: 'shell', subject, ...call },
        result: { text, failed: false, ...result },
      },
      features,
      ports,
    );
    const row = rows.find(({ feature }) => feature === 'filter');
    const body = replacement?.slice(0, replacement.lastIndexOf('[toolkit: ')).replace(/\r?\n$/, '');
    return { text: replacement ?? text, body, replaced: replacement !== undefined, ...row };
  };
  return { context, store, send, write };
}
