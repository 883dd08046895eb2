import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { onTestFinished } from 'vitest';
import { accessOf } from '../../core/installation/proxy.ts';
import { readState } from '../../core/installation/state.ts';
import { Home } from '../../core/system/home.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** A sandbox whose daemon ends with the test. It has no service manager on its PATH. */
export function proxySandbox() {
  const box = Sandbox.create({ keep: true });
  const home = new Home(box.dataDir);
  const proxyState = () => readState(home).packs.proxy?.relay;
  onTestFinished(async () => {
    if (proxyState()) await stopDaemon(home, proxyState(), 20_000);
    box.dispose();
  });
  const claudeUrl = () => JSON.parse(readFileSync(`${box.home}/.claude/settings.json`, 'utf8')).env?.ANTHROPIC_BASE_URL;
  /** Posts as a host would, trusting only the file that it is given. Resolves with the response's head. */
  const ask = (base, query = '') =>
    new Promise((resolve, reject) => {
      const ca = readFileSync(accessOf(proxyState(), proxyState().routes[0]).trustFile);
      request(`${base}/v1/messages${query}`, { method: 'POST', ca, agent: false }, resolve)
        .on('error', reject)
        .end('{}');
    });
  return { box, home, proxyState, claudeUrl, ask };
}
