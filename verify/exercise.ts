// The three checks that start the artifact.
import { messageOf } from '../core/errors.ts';
import type { Target } from '../core/system/targets.ts';
import { runs } from './checks/runs.ts';
import { contactsIn, differences, silent } from './checks/silent.ts';
import { strayFiles } from './checks/stray-files.ts';
import type { Release } from './release.ts';
import { faultInIsolator, ISOLATOR } from './session/isolator.ts';
import { type Plan, runSession, type Session } from './session/launch.ts';
import { chooseRunner, type Runner } from './session/runner.ts';
import { type Check, inconclusive, judged, type Result } from './verdict.ts';

export type Exercised = Record<'runs' | 'silent' | 'stray-files', Check>;

function withHow(how: string, ran: Result, silence: Result, strays: Result): Exercised {
  return { runs: { ...ran, how }, silent: { ...silence, how }, 'stray-files': { ...strays, how } };
}

export function notStarted(reason: string): Exercised {
  const result = inconclusive(`never started: ${reason}`);
  return withHow('not started', result, result, result);
}

function planFor({ dir, index, signers }: Release, target: Target, runner: Runner, binary: string): Plan {
  const packs = index.packs.filter(
    ({ artifacts }) => artifacts.some((one) => one.target === target) || artifacts.every((one) => !one.target),
  );
  const firstHosts = [...new Set(packs.map((pack) => pack.hosts[0]))].join();
  const ours = index.runtime !== undefined;
  const names = packs.map(({ name }) => name);
  return {
    runner,
    binary,
    release: dir,
    packs: names,
    firstHosts,
    trust: ours ? undefined : signers[0],
    surface: ours,
  };
}

/** Both have ended when it returns or throws, so that their folders can be deleted. */
async function runPair(plan: Plan, work: string): Promise<[Session, Session]> {
  const pair = [runSession(plan, work, 'sealed'), runSession(plan, work, 'routed')] as const;
  await Promise.allSettled(pair);
  return Promise.all(pair);
}

async function runIsolated(plan: Plan, work: string): Promise<{ sessions: Session[]; differing: string[] }> {
  const pair = await runPair(plan, work);
  const first = differences(...pair);
  if (first.size === 0 || contactsIn(pair).length > 0) return { sessions: pair, differing: [...first.values()] };
  // Output may vary by chance. A difference that the network makes shows again.
  console.error(`Running it again, since ${[...first.values()].join('; ')} ...`);
  const again = await runPair(plan, work);
  const second = differences(...again);
  const differing = [...first].flatMap(([position, text]) => (second.get(position) === text ? text : []));
  return { sessions: [...pair, ...again], differing };
}

export async function exercise(
  release: Release,
  target: Target,
  binary: string,
  work: string,
  brief = false,
): Promise<Exercised> {
  const noIsolator = await faultInIsolator();
  const runner = await chooseRunner(target, !noIsolator);
  if (typeof runner === 'string') return notStarted(runner);
  const plan = { ...planFor(release, target, runner, binary), ...(brief && { surface: false }) };
  const how = `${runner.kind}, ${noIsolator ? 'no isolator' : ISOLATOR}${brief ? ', install and removal only' : ''}`;
  try {
    // With the machine's real network in reach, only the install and the removal run.
    const { sessions, differing } = noIsolator
      ? { sessions: [await runSession({ ...plan, surface: false }, work)], differing: [] }
      : await runIsolated(plan, work);
    const [first] = sessions as [Session];
    const ran = runs(first, target, plan.packs);
    // A program that did not get through its work was quiet and tidy for the wrong reason.
    const ifItRan = (result: Result): Result =>
      result.verdict === 'pass' && ran.verdict !== 'pass' ? inconclusive('it did not run to the end') : result;
    const silence = noIsolator ? inconclusive(noIsolator) : silent(sessions, differing);
    return withHow(how, ran, ifItRan(silence), ifItRan(strayFiles(sessions)));
  } catch (error) {
    const unknown = inconclusive('it did not run to the end');
    return withHow(how, judged([messageOf(error)]), unknown, unknown);
  }
}
