// The systems' own programs are never run here: `run` only notes what would be.
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Home } from '../../core/system/home.ts';
import { registerService, serviceFile, unregisterService } from '../../packs/proxy/service/service.ts';
import { Sandbox } from '../harness/sandbox.ts';

function machine(platform, { accountHome, fails = /^$/, managerConfig } = {}) {
  const box = Sandbox.create({ homeName: 'A & 100% b' });
  const commands = [];
  const homedir = accountHome ?? box.home;
  const run = async (...words) => {
    if (words.includes('show-environment')) {
      const config = managerConfig ? `XDG_CONFIG_HOME=$'${homedir}/${managerConfig}'\n` : '';
      return `${config}HOME=${/ /.test(homedir) ? `$'${homedir}'` : homedir}\nLANG=C`;
    }
    commands.push(words.join(' '));
    if (fails.test(words.join(' '))) throw new Error('Refused.');
    return '';
  };
  const system = { run, env: {}, homeDir: box.home, user: { homedir, uid: 501, username: 'ann' } };
  const home = new Home(box.dataDir);
  home.ensure();
  return { box, home, commands, on: [home, {}, { platform, system }] };
}

describe.each([
  [
    'linux',
    'utf8',
    /ExecStart=".*A & 100%% b.*toolkit" daemon run --supervised\nRestart=on-failure/,
    /enable --now/,
    /disable/,
  ],
  ['darwin', 'utf8', /A &#38; 100% b.*<string>--supervised/, /bootstrap gui\/501/, /bootout gui\/501\//],
  [
    'win32',
    'utf16le',
    /<Priority>4<.*<Command>".*A &#38; 100% b.*"<\/Command><Arguments>daemon start/s,
    /\/Create/,
    /\/Delete/,
  ],
])('on %s', (platform, encoding, definition, enables, disables) => {
  test('the service names the launcher, and leaves nothing behind', async () => {
    const { box, home, commands, on } = machine(platform, { fails: /kickstart/ });
    const before = box.snapshot({ dataDir: false });
    await registerService(...on);
    await registerService(...on);
    const file = serviceFile(home);
    expect(readFileSync(file, encoding)).toMatch(definition);
    expect(commands.at(-1)).toMatch(enables);
    await unregisterService(...on);
    expect(commands.at(-1)).toMatch(disables);
    expect([existsSync(file), box.snapshot({ dataDir: false })]).toEqual([false, before]);
  });

  test("a home directory that is not the account's registers nothing", async () => {
    const { home, commands, on } = machine(platform, { accountHome: '/somewhere/else' });
    await registerService(...on);
    expect([commands, serviceFile(home)]).toEqual([[], undefined]);
  });

  test('a refusal takes the file out again', async () => {
    const { box, home, on } = machine(platform, { fails: /./ });
    const before = box.snapshot({ dataDir: false });
    await expect(registerService(...on)).rejects.toThrow('Refused.');
    expect([serviceFile(home), box.snapshot({ dataDir: false })]).toEqual([undefined, before]);
  });
});

test("the unit goes where systemd looks, whatever the shell's XDG_CONFIG_HOME is", async () => {
  const { box, home, on } = machine('linux', { managerConfig: 'units' });
  on[2].system.env.XDG_CONFIG_HOME = `${box.home}/shell`;
  await registerService(...on);
  expect(serviceFile(home)).toContain(`${box.home}/units/systemd/user/`);
});
