import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { excludedCommands, filterEnabled } from '../../core/config/switches.ts';
import { trustFile, trustSettings } from '../../core/config/trust.ts';
import { Home } from '../../core/system/home.ts';
import { losslessOnly, maxBytes } from '../../packs/hooks/settings.ts';
import { checkpointDays } from '../../packs/memory/settings.ts';
import { mode } from '../../packs/proxy/settings.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { write } from '../trace/machine.ts';

function clone(user, project) {
  const box = Sandbox.create();
  const home = new Home(box.dataDir);
  home.ensure();
  write(home.configFile, user);
  write(join(box.project, '.toolkit.toml'), project);
  return { box, home, get: (setting, folder = box.project) => Config.load(home, folder, {}).get(setting) };
}

test("a clone adds exclusions and switches off, and lifts none of the user's choices", () => {
  const { get } = clone(
    '[hooks.filter]\nexclude = ["vault"]\nenabled = false\nlossless = true',
    'proxy.mode = "observe"\nmemory.checkpoint_days = 0\n[hooks.filter]\nexclude = ["psql"]\nenabled = true\nlossless = false\nmax_bytes = 500',
  );
  const values = [excludedCommands, filterEnabled, losslessOnly, maxBytes, mode, checkpointDays].map((one) => get(one));
  expect(values).toEqual([['vault', 'psql'], false, true, maxBytes.default, 'observe', 0]);
});

test('trust is for that value in that folder, and a damaged record trusts nothing', () => {
  const { box, home, get } = clone('', 'hooks.filter.max_bytes = 900');
  trustSettings(home, box.project, { [maxBytes.key]: 900 });
  expect(get(maxBytes)).toBe(900);
  cpSync(box.project, join(box.root, 'copy'), { recursive: true });
  expect(get(maxBytes, join(box.root, 'copy'))).toBe(maxBytes.default);
  write(join(box.project, '.toolkit.toml'), 'hooks.filter.max_bytes = 500');
  expect(get(maxBytes)).toBe(maxBytes.default);
  write(join(box.project, '.toolkit.toml'), 'hooks.filter.max_bytes = 900');
  write(trustFile(home), '{');
  expect(get(maxBytes)).toBe(maxBytes.default);
});

test('a cloned rule hides nothing until it is trusted, and again once it changes', async () => {
  const { box, get } = clone('', 'hooks.filter.lossless = false\nhooks.filter.max_bytes = 9000\n');
  const rule = (drop) =>
    write(join(box.project, '.toolkit/rules/a.toml'), `[[rule]]\nname = "a"\nmatch = "audit"\ndrop = "${drop}"\n`);
  rule('advisory');
  await box.install('hooks', '--host', 'claude');
  const words = ['lodash', 'minimist', 'tar', 'ws', 'qs', 'braces'];
  const input = `${words.map((word) => `advisory for ${word}: ${`${word} lets a visitor in. `.repeat(5)}`).join('\n')}\ndone\n`;
  const isHidden = async () =>
    !(await box.toolkit(['filter', '--command', 'audit'], { input })).stdout.includes('minimist');
  expect(await isHidden()).toBe(false);

  await box.toolkit(['config', 'set', 'hooks.filter.max_bytes', '7000', '--project']);
  expect(get(maxBytes)).toBe(7000);
  const status = await box.toolkit(['status']);
  expect(status.exitCode).toBe(0);
  expect(status.stdout.replace(/\s+/g, ' ')).toMatch(
    /not trusted .*: hooks.filter.lossless and .toolkit.rules.a.toml\. .*config trust/,
  );

  expect(await box.toolkit(['config', 'trust'])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining('drop = "advisory"'),
  });
  await box.toolkit(['config', 'trust', '--yes']);
  expect(await isHidden()).toBe(true);
  rule('advisory|x');
  expect(await isHidden()).toBe(false);
  rule('advisory');
  expect(await box.json(['config', 'untrust'])).toMatchObject({ exitCode: 0, wasTrusted: true });
  expect(await isHidden()).toBe(false);
});

test("a folder's exclusions hold in the folders inside it, and its other settings do not", () => {
  const { box, home, get } = clone('', 'hooks.filter.exclude = ["psql"]\nhooks.filter.max_bytes = 900');
  trustSettings(home, box.project, { [maxBytes.key]: 900 });
  const inner = join(box.project, 'worktrees', 'a');
  expect([get(excludedCommands, inner), get(maxBytes, inner)]).toEqual([['psql'], maxBytes.default]);
});
