import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { writeState } from '../../core/installation/state.ts';
import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { packLoaders } from '../../packs/registry.ts';
import { Sandbox } from '../harness/sandbox.ts';

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Installed packs behind the session that hooks use, in this process. */
export function machine({ packs = ['hooks'], env = {} } = {}) {
  const { dataDir, project } = Sandbox.create();
  const home = new Home(dataDir);
  home.ensure();
  const installed = (name) => {
    const manifest = JSON.parse(readFileSync(join(ROOT, 'packs', name, 'plugin.json'), 'utf8'));
    return [name, { phase: 'active', placements: [], release: { manifest, stored: [] } }];
  };
  writeState(home, { packs: Object.fromEntries(packs.map(installed)), ledger: [] });
  const session = new PackSession(home, project, packLoaders, env);
  onTestFinished(() => session.close());
  const origin = { host: 'claude', session: 'session-1', project };
  const send = (event) => session.dispatch({ origin, ...event });
  let calls = 0;
  const shell = async (subject, text, failed = false) => {
    const call = { id: `call-${++calls}`, name: 'Bash', kind: 'shell', subject, input: { note: 'an argument' } };
    const before = await send({ type: 'tool-call', call });
    return before.refusal ? before : send({ type: 'tool-result', call, result: { text, failed } });
  };
  return { home, project, origin, send, shell, context: () => session.context, store: () => session.context.store() };
}
