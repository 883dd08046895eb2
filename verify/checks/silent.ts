import type { Step } from '../session/job.ts';
import { type Session, titleOf } from '../session/launch.ts';
import { inconclusive, judged, type Result } from '../verdict.ts';

/** Times, sizes, ports and ids differ between any two runs, so only whole words count. */
function wordsOf({ stdout, stderr }: Step): Set<string> {
  return new Set(`${stdout}\n${stderr}`.split(/[^\p{L}\d_-]+/u).filter((word) => /^\p{L}{3,}$/u.test(word)));
}

/** How each step differs between the two runs, by its position. */
export function differences(sealed: Session, routed: Session): Map<number, string> {
  const found = new Map<number, string>();
  sealed.steps.forEach((step, position) => {
    const other = routed.steps[position];
    const words = other ? [...wordsOf(step).symmetricDifference(wordsOf(other))] : [];
    if (step.ending !== other?.ending)
      found.set(position, `${titleOf(step)} ends with ${step.ending} without a network, and ${other?.ending} with one`);
    else if (words.length > 0)
      found.set(position, `${titleOf(step)} prints other words with a network: ${words.slice(0, 8).join(', ')}`);
  });
  return found;
}

export function contactsIn(sessions: readonly Session[]): string[] {
  return sessions
    .flatMap(({ steps }) => steps)
    .flatMap((step) => step.contacts.map((contact) => `${titleOf(step)} made ${contact}`));
}

/** `differing` is what the network changed, as opposed to chance. */
export function silent(sessions: readonly Session[], differing: readonly string[]): Result {
  const faults = [...contactsIn(sessions), ...differing];
  const untraced = sessions.flatMap(({ steps }) => steps).find(({ traced }) => !traced);
  if (faults.length === 0 && untraced) return inconclusive(`the trace does not show ${titleOf(untraced)}`);
  const steps = sessions[0]?.steps ?? [];
  const surface = steps.filter(({ role }) => role === 'surface');
  const commands = new Set(surface.map(({ command }) => command));
  const covering = commands.size > 0 ? `, covering all ${commands.size} commands,` : '';
  const shallow = [...commands].flatMap((id) => {
    const own = surface.filter(({ command }) => command === id);
    const [first] = own;
    if (!first || own.some(({ ending }) => ending === 0)) return [];
    return `${id} ran only as far as: ${first.stderr.trim().split('\n')[0] || `exit with ${first.ending}`}`;
  });
  const summary = `${steps.length} starts${covering} stayed on loopback and went alike with and without a network`;
  return judged(faults, summary, ...shallow);
}
