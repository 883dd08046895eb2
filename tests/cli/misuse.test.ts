// Through the binary, since the rewording matches oclif's text and must notice when that changes.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { allCommands } from '../../cli/help/catalog.ts';
import { Sandbox } from '../harness/sandbox.ts';

test.each([
  ['config get a --nope=3', '"config get" has no flag --nope.', 'config get archive.max_days'],
  ['config set a', '"config set" needs:\n  VALUE  Its new value; a list is comma-separated', 'archive.max_days 7'],
  ['config get a b', '"b" is one argument too many for "config get". Text with spaces needs quotes.', 'For example'],
  ['plugin list all', '"plugin list" takes no arguments, and got "all".', 'plugin list --help'],
  ['plugin install hooks --scope projet', '--scope takes one of user, project, and not "projet".', 'mean "project"'],
  ['plugin install hooks --scope', '--scope needs one of user, project.', '--scope project'],
  ['completion fsh', '"completion" takes one of bash, zsh, fish, powershell, and not "fsh".', '"fish"'],
  ['update --to', '--to needs a value.', 'update --to 0.1.0'],
  ['stats --since 1d --since 2d', '--since may be given only once.', '--since 30d'],
  ['stats --where --cache', '--cache and --where do not go together.', 'stats --help'],
  ['plugin install hooks --trust key', '--trust needs --from too.', 'plugin install --help'],
  ['trace --limit 0', '--limit takes an integer greater than or equal to 1, and not "0".', '--limit 100'],
  ['plugin remove', 'Name the packs to remove, or give --all, but not both.', 'Installed: none.'],
])('"%s" is refused in our words', async (typed, message, next) => {
  const words = typed.split(' ');
  const { exitCode, stderr } = await Sandbox.create().toolkit(words);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`Error: ${message}\n`)]);
  expect(stderr).toContain(next);
});

test('each required argument has a description, which is shown when it is missing', () => {
  const bare = allCommands().flatMap(({ name, command }) =>
    Object.entries(command.args ?? {}).flatMap(([arg, { required, description }]) =>
      required && !description ? `${name} ${arg}` : [],
    ),
  );
  expect(bare).toEqual([]);
});

test('once the last pack is gone, a purge needs no name', async () => {
  const box = Sandbox.create();
  await box.install('hooks', '--host', 'none');
  await box.toolkit(['plugin', 'remove', 'hooks', '--yes']);
  expect(await box.json(['plugin', 'remove', '--purge', '--yes'])).toMatchObject({ exitCode: 0, changed: true });
  expect(existsSync(box.dataDir)).toBe(false);
});
