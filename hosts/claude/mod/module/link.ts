// The mod's own toolkit process. A call to the MCP server would pass through the user's hooks, history and all.
import { MOD_ARGS, type ModAsk, type ModExchanges, type ModReply } from '../protocol.ts';
import type { Engine } from './engine.ts';

/** The installer writes this ahead of the code. */
declare const LAUNCHER: string;

/** Above the kernel's own deadlines. Only a change to a history, which may already be recorded, is given long. */
const WAIT_MS = { usual: 5000, edit: 15_000 };
/** The host takes 4 MiB at a time, and a character may be three bytes. The `u` keeps a surrogate pair together. */
const PIECES = /[\s\S]{1,900000}/gu;
/** A program that keeps failing is left alone for the rest of the session. */
const MAX_FAILURES = 3;

let child: { token: unknown } | undefined;
let project: string | undefined;
let failures = 0;
let queue: Promise<unknown> = Promise.resolve();

/** One at a time. A process that is missing, slow or dead gives `undefined`, which changes nothing. */
export function ask<T extends keyof ModExchanges>($: Engine, message: ModAsk<T> & { type: T }): Promise<ModReply<T>> {
  const reply = queue.then(() => exchange($, message));
  queue = reply;
  return reply as Promise<ModReply<T>>;
}

async function exchange($: Engine, message: { type: string }): Promise<unknown> {
  if (failures >= MAX_FAILURES) return undefined;
  let timer: { cancel(): void } | undefined;
  try {
    // Closing the process ends the read that waits for it.
    timer = $.clock.after(WAIT_MS[['fold', 'flatten'].includes(message.type) ? 'edit' : 'usual'], () => {
      // The user has waited for this one, so it counts twice.
      failures++;
      return hangUp($);
    });
    child ??= await open($);
    const { token } = child;
    for (const text of `${JSON.stringify(message)}\n`.match(PIECES) ?? []) await $.process.send({ token, text });
    let line = '';
    while (!line.endsWith('\n')) {
      const piece = await $.process.read({ token });
      if (piece.text === undefined) throw new Error('toolkit has ended');
      if (piece.stream === 'stdout') line += piece.text;
    }
    const reply: unknown = JSON.parse(line);
    failures = 0;
    return reply ?? undefined;
  } catch {
    failures++;
    await hangUp($);
    return undefined;
  } finally {
    timer?.cancel();
  }
}

async function open($: Engine): Promise<{ token: unknown }> {
  const home = (LAUNCHER.startsWith('~\\') ? await $.env.get('USERPROFILE') : await $.env.get('HOME')) ?? '';
  const program = LAUNCHER.startsWith('~') ? home + LAUNCHER.slice(1) : LAUNCHER;
  // The session may move to a worktree. Originals belong to the project that it began in, where `expand` looks.
  project ??= await $.session.root();
  return $.process.open({
    argv: [program, ...MOD_ARGS],
    cwd: project,
    env: { CLAUDE_PROJECT_DIR: project },
  });
}

async function hangUp($: Engine): Promise<void> {
  const token = child?.token;
  child = undefined;
  if (token !== undefined) await $.process.close({ token }).catch(() => {});
}
