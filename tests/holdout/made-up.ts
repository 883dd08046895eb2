import { Store } from '../../core/store/store.ts';
import { foldHoldout } from '../../packs/compact/settings.ts';
import { claude, START } from '../measure/transcripts.ts';

export const DRAWN_AT = 100;

export function storeAt(home, seconds) {
  return new Store(home, { retention: () => ({}), now: () => START + seconds * 1000 });
}

/** A dear first task, then the draw, then two prompts of one request each, which writes `output` tokens. */
export function drawnSession(session, output) {
  const task = (at, tokens) => [
    claude.user('Go on.', { session, at }),
    claude.reply(`${session}-${at}`, {
      session,
      at: at + 1,
      output: tokens,
      content: [{ type: 'text', text: 'Done.' }],
    }),
  ];
  return [...task(0, 500_000), ...task(DRAWN_AT + 1, output), ...task(DRAWN_AT + 10, output)];
}

/** Draws sessions at a share of a half, and gives each a transcript in which a folded prompt costs `factor` times more. */
export function drawMany(home, write, count, factor) {
  using store = storeAt(home, DRAWN_AT);
  return Array.from({ length: count }, (_, n) => {
    const session = `session-${n}`;
    const isHeldOut = store.holdouts.draw(foldHoldout, { host: 'claude', session }, 0.5);
    const output = (10_000 + 100 * (n % 7)) * (isHeldOut ? 1 : factor);
    write(`.claude/projects/app/${session}.jsonl`, drawnSession(session, output));
    return isHeldOut;
  });
}
