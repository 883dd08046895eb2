import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { projectRoot } from '../../core/system/project.ts';
import { decodeText } from '../../core/text/decode.ts';
import { answerHook } from '../../engines/serve/hook.ts';
import { packLoaders } from '../../packs/registry.ts';
import { INPUT_DEADLINE_MS, readInput, writeOutput } from '../stdio.ts';

/** A command hook. It always exits 0, because other codes make hosts block the call or show an error. */
export async function runHook(host: string): Promise<void> {
  let session: PackSession | undefined;
  const leave = (): never => process.exit(0);
  process.on('uncaughtException', leave);
  process.once('exit', () => session?.close());
  // Each program in a Windows pipe may add a byte order mark, so Cursor's payloads come with two. `trim` takes them.
  const payload: unknown = JSON.parse(decodeText(await readInput(INPUT_DEADLINE_MS)).trim());
  const reply = await answerHook(host, payload, (cwd) => {
    session = new PackSession(Home.locate(), projectRoot(cwd || process.cwd()), packLoaders);
    return session;
  });
  writeOutput(reply);
  leave();
}
