import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { releaseUrl } from '../../core/config/settings.ts';
import { trustSettings } from '../../core/config/trust.ts';
import { writeSettings } from '../../core/config/write.ts';
import { Home } from '../../core/system/home.ts';
import { Sandbox } from '../harness/sandbox.ts';

const limit = { key: 'some.max_size', description: '', schema: v.number(), default: 1, project: true };

function files({ user, project }) {
  const box = Sandbox.create();
  const home = new Home(box.dataDir);
  if (user) box.write('.toolkit/config.toml', user);
  if (project) writeFileSync(join(box.project, '.toolkit.toml'), project);
  return { home, project: box.project, load: (env = {}) => Config.load(home, box.project, env) };
}

test('each layer overrides the one before', () => {
  const user = '[some]\nmax_size = 2';
  expect(files({}).load().get(limit)).toBe(1);
  expect(files({ user }).load().get(limit)).toBe(2);
  const both = files({ user, project: 'some.max_size = 3' });
  trustSettings(both.home, both.project, { [limit.key]: 3 });
  expect(both.load().get(limit)).toBe(3);
  expect(both.load({ TOOLKIT_SOME_MAX_SIZE: '4' }).get(limit)).toBe(4);
});

test("a project's file cannot set the release source, and is told so", () => {
  const config = files({ project: 'release.url = "https://elsewhere.invalid"\nsome.max_sise = 3' }).load();
  expect(config.get(releaseUrl)).toBe('');
  expect(config.ignoredKeys([releaseUrl, limit])).toEqual([
    expect.stringMatching(/^release\.url in .* a project cannot set it$/),
    expect.stringMatching(/^some\.max_sise in .* is not a setting$/),
  ]);
});

test.each([
  ['a BOM and CRLF', Buffer.from('\uFEFF[some]\r\nmax_size = 2\r\n')],
  ['UTF-16', Buffer.from('\uFEFF[some]\r\nmax_size = 2\r\n', 'utf16le')],
])('a file with %s is read', (_name, user) => {
  expect(files({ user }).load().get(limit)).toBe(2);
});

test('a mistake names its place', () => {
  expect(() => files({ user: '\nsome = = 1' }).load()).toThrow(/config\.toml:2: not valid TOML/);
  expect(() => files({}).load({ TOOLKIT_SOME_MAX_SIZE: 'big' }).get(limit)).toThrow(
    'some.max_size in TOOLKIT_SOME_MAX_SIZE',
  );
});

test.each(['# mine\n[some]\nmax_size = 2 # why\n', '# mine\n# why'])('writing to %j keeps its comments', (user) => {
  const { home, load } = files({ user });
  writeSettings(home.configFile, { 'some.max_size': 5, 'release.url': '/r' });
  expect([load().get(limit), load().get(releaseUrl)]).toEqual([5, '/r']);
  expect(readFileSync(home.configFile, 'utf8')).toMatch(/# mine[\s\S]*# why/);
});
