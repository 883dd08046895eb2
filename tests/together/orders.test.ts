// The planner and the editor of hosts' files, without the downloads and probes that would make hundreds of changes slow.
import { expect, test, vi } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { readState, writeState } from '../../core/installation/state.ts';
import { Home } from '../../core/system/home.ts';
import { editFiles } from '../../engines/install/apply/edit-files.ts';
import { choosePlacements } from '../../engines/install/plan/hosts.ts';
import { planInstall } from '../../engines/install/plan/install.ts';
import { planRemove } from '../../engines/install/plan/remove.ts';
import { packLoaders } from '../../packs/registry.ts';
import { HOST_FILES } from '../formats/history.ts';
import { Sandbox } from '../harness/sandbox.ts';

const PACKS = Object.keys(packLoaders);

const orders = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((first) => orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]));

test('any order of install and of removal gives the wiring of the packs that are left, and then the original bytes', async () => {
  const box = Sandbox.create();
  vi.stubEnv('HOME', box.home);
  for (const [path, text] of Object.entries(HOST_FILES)) box.write(path, text);
  const original = box.snapshot({ dataDir: false });
  const home = new Home(box.dataDir);
  const context = {
    home,
    project: box.project,
    env: box.env,
    config: () => new Config(),
    command: String,
    warn: expect.fail,
  };
  const placements = await choosePlacements(['all'], box.env);
  home.ensure();

  const perform = (plan) => {
    const goals = plan.files.map(({ goal }) => goal);
    writeState(home, { ...plan.after, ledger: editFiles(context, goals) });
  };
  const install = async (...names) =>
    perform(await planInstall(context, readState(home), { packs: names.map((name) => ({ name, placements })) }));
  const remove = async (...packs) => perform(await planRemove(home, readState(home), { packs, purge: false }));
  /** The words of each file, since entries stand in the order in which they came. */
  const wiring = () =>
    Object.entries(box.snapshot({ dataDir: false })).flatMap(([path, kind]) => {
      if (kind.endsWith('folder')) return [];
      const text = box
        .read(`../${path}`)
        .replaceAll(/https?:\/\/127\.0\.0\.1[^"']*/g, 'relay')
        // A machine's note has a digest of each entry, the proxy's random address among them.
        .replaceAll(/(?<=[" ?])[0-9a-f]{6}(?=[" ])/g, 'digest');
      return `${path}: ${text
        .match(/[\w./$*-]+/g)
        .toSorted()
        .join(' ')}`;
    });

  const expected = new Map([['', wiring()]]);
  for (let set = 1; set < 2 ** PACKS.length; set++) {
    const names = PACKS.filter((_, at) => set & (1 << at));
    await install(...names);
    expected.set(names.join(), wiring());
    await remove(...names);
  }
  // The compact pack shares its wiring with others. Each set of the other packs has its own.
  expect(new Set([...expected.values()].map(String)).size).toBeGreaterThanOrEqual(expected.size / 2);

  // A fifth of the 120 orders still has each pack before and after each other one.
  const all = orders(PACKS).filter((_, at) => at % 5 === 0);
  for (const [at, installs] of all.entries()) {
    // 7 shares no factor with their number, so each order of removal has its turn.
    const removals = all[(at * 7 + 3) % all.length];
    const steps = [...installs.map((name) => [install, name]), ...removals.map((name) => [remove, name])];
    for (const [change, name] of steps) {
      await change(name);
      const left = PACKS.filter((pack) => pack in readState(home).packs).join();
      expect(wiring(), `${change.name} ${name}, of ${installs} and ${removals}`).toEqual(expected.get(left));
    }
    expect(box.snapshot({ dataDir: false })).toEqual(original);
  }
});
