// A made-up history, for the tests and for the manual's picture.
import { Store } from '../../core/store/store.ts';
import { billedSession, START } from '../measure/transcripts.ts';

const MODELS = ['claude-sonnet-4-6', 'claude-opus-4-6', 'claude-sonnet-4-6', 'claude-haiku-4-5'];
const PROJECTS = ['/code/shop', '/code/billing', '/code/shop', '/code/docs', '/code/search'];

const shifted = (row, seconds) => new Date(Date.parse(row.timestamp) + seconds * 1000).toISOString();

/** A session that starts `day` days after `START`, in the folder `cwd`. */
export function sessionOn(day, session, steps, { cwd = '/code/app', ...options } = {}) {
  return billedSession(session, steps, options).map((row) => ({ ...row, cwd, timestamp: shifted(row, day * 86_400) }));
}

/** Sessions on weekdays, by file name. Each reads files, runs a noisy build, and now and then pauses. */
export function madeUpHistory({ sessions, steps, days }) {
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const step = (_, at) => {
    const idle = random(25) === 0 ? 900 : 10;
    if (at % 9 === 1)
      return {
        idle,
        input: { command: 'npm run build' },
        output: `warning: unused name ${at}\n`.repeat(60 + random(200)),
      };
    return {
      idle,
      tool: 'Read',
      input: { file_path: `/src/${at}.ts` },
      output: `let x${at} = 1;\n`.repeat(20 + random(300)),
    };
  };
  return Array.from({ length: sessions }, (_, n) => {
    const day = Math.floor((n * days) / sessions);
    const id = `${(0x10000000 + random(0x6fffffff)).toString(16)}-${1000 + n}`;
    const options = { model: MODELS[random(MODELS.length)], cwd: PROJECTS[random(PROJECTS.length)], start: 18_000 };
    const own = Array.from({ length: steps + random(3 * steps) }, step);
    return { id, rows: sessionOn(day % 7 > 4 ? day - 3 : day, id, own, options) };
  });
}

/** Records that the hooks pack took `bytes` out of a session's first result. */
export function recordCut(home, session, bytes) {
  using store = new Store(home, { retention: () => ({}), now: () => START });
  const call = { id: `${session}-t0`, name: 'Bash' };
  const sizes = { bytesBefore: 400 + bytes, bytesAfter: 400 };
  store.measurements.recordDecisions({ type: 'tool-result', origin: { host: 'claude', session, project: '' }, call }, [
    { pack: 'hooks', feature: 'filter', action: 'replace', reason: '', ...sizes, micros: 1, archiveId: session },
  ]);
}
