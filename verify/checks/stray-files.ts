import { type Session, titleOf } from '../session/launch.ts';
import { judged, type Result } from '../verdict.ts';

export function strayFiles(sessions: readonly Session[]): Result {
  const faults = sessions
    .flatMap(({ steps }) => steps)
    .flatMap((step) => step.strays.map((stray) => `${titleOf(step)} ${stray}`));
  const where = sessions[0]?.network ? 'the whole file system' : 'the home, project and temp folders';
  return judged(faults, `after each start, ${where} held nothing new but the data dir and the recorded edits`);
}
