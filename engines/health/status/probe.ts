import { readFileSync } from 'node:fs';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import type { Probe } from '../../../core/installation/manifest.ts';
import { ownPacks, type ReleasedPack, type State } from '../../../core/installation/state.ts';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { byteLength, grouped } from '../../../core/kernel/text.ts';
import type { ShellSample } from '../../../core/session/lifecycle.ts';
import type { Home } from '../../../core/system/home.ts';
import type { Driver } from '../../../hosts/host.ts';
import { storedPath } from '../../install/artifacts/stored.ts';

export interface Proof {
  summary: string;
  /** For a pack that shortens: what went in, and what the model would read. */
  sample?: { before: string; after: string };
}

type Prover<K extends Probe['kind']> = (
  probe: Extract<Probe, { kind: K }>,
  driver: Driver,
  readData: (entry: string) => string,
) => Promise<Proof>;

/** The probes of other people's programs need no driver: see `program.ts`. */
const provers: { [K in Exclude<Probe['kind'], `program-${string}`>]: Prover<K> } = {
  async recall({ tools, note, question }, driver) {
    await driver.callTool(tools.save, note);
    const hit = await driver.callTool(tools.search, { query: question });
    if (!hit.includes(note.title)) throw new ToolkitError('a search did not find the note that was just saved');
    if (!(await driver.callTool(tools.get, { id: hit.split(' ')[0] })).includes(note.text))
      throw new ToolkitError('the note came back without its text');
    const summary = 'a sample note was saved, found by a question and read back';
    if (!driver.startSession) return { summary };
    if (!(await driver.startSession()).includes(note.title)) {
      throw new ToolkitError('a new session was not told of the sample note', {
        next: 'Check that inject.budget_tokens and memory.recall_titles leave room for it.',
      });
    }
    return { summary: `${summary}, and a new session was told of it` };
  },
  async calls(probe, driver) {
    for (const { tool, input, expect } of probe.calls) {
      if (!(await driver.callTool(tool, input)).includes(expect))
        throw new ToolkitError(`the answer of ${tool} lacks "${expect}"`);
    }
    return { summary: probe.proves };
  },
  /** The routes are checked in `routes.ts`. */
  async relay(_probe, driver) {
    const answer = await driver.callTool('expand', { id: '0'.repeat(10) }).catch(messageOf);
    if (!answer.includes('Nothing is archived')) throw new ToolkitError(`expand did not search the archive: ${answer}`);
    return { summary: 'the expand tool answers' };
  },
  async shorten(probe, driver, readData) {
    const before = readData(probe.sample);
    const after = await driver.runShell(probe.command, before);
    const id = noticeIdIn(after);
    if (!id || after.length >= before.length) throw new ToolkitError('the hook let the sample through unshortened');
    const lost = probe.keeps.find((text) => !after.includes(text));
    if (lost) throw new ToolkitError(`the shortened sample lost "${lost}"`);
    if ((await driver.callTool('expand', { id })) !== before)
      throw new ToolkitError('expand did not return the original');
    const sizes = `${grouped(byteLength(before))} to ${grouped(byteLength(after))} bytes`;
    return { summary: `a sample went from ${sizes}, and expand returned it byte for byte`, sample: { before, after } };
  },
};

function readDataOf(home: Home, { stored }: ReleasedPack, entry: string): string {
  const holder = stored.find(({ entries }) => entry in entries);
  if (!holder) throw new ToolkitError(`the pack has no file ${entry}`);
  return readFileSync(storedPath(home, holder, entry), 'utf8');
}

/** The sample of an installed pack that shortens output. Damage to it is for that pack's own probe to report. */
export function shellSample(home: Home, state: State): ShellSample | undefined {
  for (const pack of ownPacks(state).values()) {
    const { probe } = pack.manifest;
    try {
      if (probe.kind === 'shorten') return { command: probe.command, output: readDataOf(home, pack, probe.sample) };
    } catch {}
  }
  return undefined;
}

/** Runs the probe that the pack's manifest declares. It throws with what went wrong. */
export function prove(home: Home, pack: ReleasedPack, driver: Driver): Promise<Proof> {
  const { manifest } = pack;
  const readData = (entry: string): string => readDataOf(home, pack, entry);
  const prover = (provers as Partial<Record<string, unknown>>)[manifest.probe.kind] as
    | Prover<Probe['kind']>
    | undefined;
  if (!prover) throw new ToolkitError(`a probe of kind ${manifest.probe.kind} needs a program`);
  return prover(manifest.probe, driver, readData);
}
