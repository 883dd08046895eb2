import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { Config } from '../../../core/config/config.ts';
import { priceOverrides } from '../../../core/config/price-settings.ts';
import { Prices } from '../../../core/prices/prices.ts';
import { isSingleFile } from '../../../core/system/assets.ts';
import { Home } from '../../../core/system/home.ts';
import { breakLock, lockResults, readResults } from '../results.ts';
import { endRun } from './end.ts';
import { GRACE_MS } from './runner.ts';

/** A bench that is killed outright cannot stop the host, which would go on spending. A second process does it. */

const DISMISSED = 'dismissed';

export interface Watchdog extends AsyncDisposable {
  watch(pid: number | undefined): void;
}

export function startWatchdog(out: string): Watchdog {
  const script = isSingleFile ? [] : process.argv.slice(1, 2);
  const watchdog = execa(process.execPath, [...script, '--bench-watchdog', out], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cleanup: false,
    windowsHide: true,
    reject: false,
  });
  return {
    watch: (pid) => watchdog.stdin.write(`${pid ?? ''}\n`),
    async [Symbol.asyncDispose]() {
      watchdog.stdin.end(`${DISMISSED}\n`);
      await watchdog;
    },
  };
}

/** The watchdog's process. Its input names the program that is running, and ends when the bench does. */
export async function keepWatch(out: string): Promise<void> {
  let last = '';
  for await (const line of createInterface({ input: process.stdin })) last = line;
  if (last === DISMISSED) return;
  if (Number(last) > 1) await endTree(Number(last));
  breakLock(out);
  await using _lock = await lockResults(out);
  const results = readResults(out);
  const prices = new Prices(Config.load(Home.locate(), process.cwd()).get(priceOverrides));
  if (results) await endRun(out, results, prices, () => undefined);
}

async function endTree(pid: number): Promise<void> {
  if (process.platform === 'win32') {
    await execa('taskkill', ['/pid', String(pid), '/T', '/F'], { reject: false });
    return;
  }
  try {
    process.kill(-pid, 'SIGTERM');
    for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline; await sleep(50)) process.kill(-pid, 0);
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The whole group has ended.
  }
}
