import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const PATIENCE_MS = 90_000;

/** A real terminal in a sandbox: a tmux server of its own, which ends with the test, or with `keep` at `close`. */
export function openTerminal(box, command, { columns = 80, rows = 24, env = {}, keep = false } = {}) {
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(box.root, 'tmux'), ...args], {
      cwd: box.project,
      env: { ...box.env, PATH: '/usr/bin:/bin', SHELL: '/bin/sh', ...env },
      encoding: 'utf8',
    });
  tmux('start', ';', 'set', '-g', 'status', 'off', ';', 'new', '-d', '-x', `${columns}`, '-y', `${rows}`, command);
  const leader = Number(tmux('display', '-p', '#{pane_pid}'));
  const close = () => {
    // Only hung up on, a program would go on writing while its sandbox is deleted.
    tmux('set', '-g', 'remain-on-exit', 'on');
    process.kill(-leader, 'SIGKILL');
    tmux('kill-server');
  };
  if (!keep) onTestFinished(close);
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    tmux,
    screen,
    close,
    press: (...keys) => tmux('send-keys', ...keys),
    /** Waits until the screen shows `wanted`, and returns it. */
    async shows(wanted, interval = 100) {
      for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(interval)) {
        const text = screen();
        if (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)) return text;
        if (Date.now() > deadline) throw new Error(`The screen does not show ${wanted}:\n${text}`);
      }
    },
  };
}
