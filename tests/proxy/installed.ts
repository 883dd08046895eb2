import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { Home } from '../../core/installation/home.ts';
import { readState } from '../../core/installation/state.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** A sandbox whose daemon ends with the test. It has no service manager on its PATH. */
export function proxySandbox() {
  const box = Sandbox.create({ keep: true });
  const home = new Home(box.dataDir);
  const relay = () => readState(home).packs.proxy?.relay;
  onTestFinished(async () => {
    if (relay()) await stopDaemon(home, relay(), 20_000);
    box.dispose();
  });
  const claudeUrl = () => JSON.parse(readFileSync(`${box.home}/.claude/settings.json`, 'utf8')).env?.ANTHROPIC_BASE_URL;
  return { box, home, relay, claudeUrl };
}
