import type { PackSession } from '../packs/session.ts';
import { hostNamed } from './registry.ts';

/** One hook call, warm or cold, from payload to reply. Any fault gives the empty reply, which changes nothing. */
export async function answerHook(
  host: string,
  payload: unknown,
  sessionFor: (cwd: string) => PackSession,
): Promise<string> {
  try {
    const adapter = await hostNamed(host).hook();
    let session: PackSession | undefined;
    const exchange = adapter.receive(payload, process.env, (cwd) => {
      session = sessionFor(cwd);
      return session.project;
    });
    return exchange && session ? exchange.reply(await session.dispatch(exchange.event)) : '';
  } catch {
    return '';
  }
}
