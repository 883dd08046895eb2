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
  const refused = [...commands].filter((id) => !surface.some(({ command, ending }) => command === id && ending === 0));
  return judged(
    faults,
    `${steps.length} starts${commands.size > 0 ? `, covering all ${commands.size} commands,` : ''} stayed on loopback and went alike with and without a network`,
    ...(refused.length > 0 ? [`no example of these exits 0 in the sample project: ${refused.join(', ')}`] : []),
  );
}
