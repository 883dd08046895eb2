// Whatever a released version stored has to open, whole. Add a fixture with `npm run freeze`, and never remove one.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { digestOf } from '../../core/system/files/digest.ts';
import { proxySandbox } from '../proxy/installed.ts';
import * as history from './history.ts';
import { PARTS } from './parts.ts';

const FIXTURES = join(ROOT, 'tests/fixtures/formats');

function rewriteRows(file, from, to) {
  const db = new Database(file);
  const columns = db
    .prepare("SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.type = 'table'")
    .raw()
    .all();
  for (const [table, column] of columns.filter(([name]) => !name.startsWith('sqlite_'))) {
    const mentions = `typeof("${column}") = 'text' AND instr("${column}", @from)`;
    db.prepare(`UPDATE ${table} SET "${column}" = replace("${column}", @from, @to) WHERE ${mentions}`).run({
      from,
      to,
    });
  }
  db.close();
}

/** Unpacks a frozen home as if it had always been in this sandbox. */
function thaw(box, fixture) {
  execaSync('tar', ['-xzf', join(FIXTURES, fixture)], { cwd: box.home });
  box.write('../project/.git/config', history.GIT_CONFIG);
  const from = box.read(history.ROOT_FILE);
  for (const path of readdirSync(box.home, { recursive: true })) {
    const file = join(box.home, path);
    if (path.endsWith('.db')) rewriteRows(file, from, box.root);
    else if (!/\.db-/.test(path) && statSync(file).isFile())
      writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, box.root));
  }
}

test.each(readdirSync(FIXTURES))(
  '%s opens whole, is taken over, and uninstalls to the original bytes',
  async (name) => {
    const { box } = proxySandbox();
    thaw(box, name);
    const json = async (...args) => {
      const { stdout, stderr, exitCode } = await box.toolkit([...args, '--json']);
      // A warning would mean that something was rebuilt or set aside.
      expect({ args, exitCode, stderr }).toEqual({ args, exitCode: 0, stderr: '' });
      return JSON.parse(stdout);
    };

    const { settings } = await json('config', 'list');
    expect(Object.fromEntries(settings.map(({ key, value }) => [key, value]))).toMatchObject(history.SETTINGS);
    expect((await json('expand', digestOf(history.OUTPUT).sha256.slice(0, 10))).text).toBe(history.OUTPUT);
    const [found] = (await json('memory', 'search', '缓存')).notes;
    expect(await json('memory', 'get', found.id)).toMatchObject({ text: history.NOTE });

    const totals = { requests: 2, input: 7010, cacheWrite: 900, cacheRead: 70, output: 8 };
    expect((await json('stats')).totals).toMatchObject(totals);
    expect((await json('stats', '--path', join(box.home, 'export.json'))).totals).toMatchObject(totals);
    expect(await json('stats', '--compare', 'before')).toMatchObject({ comparison: { sessions: { before: 2 } } });
    expect(await json('stats', '--pack', 'hooks')).toMatchObject({
      pack: { features: [{ name: 'filter', acted: 1 }] },
    });

    const parts = JSON.parse(box.read(history.PARTS_FILE));
    for (const part of parts) expect(await PARTS[part].open(box, json), part).toMatchObject(PARTS[part].expected);

    const { packs } = await json('plugin', 'install', 'proxy', '--host', 'claude', '--yes');
    expect(packs).toMatchObject([{ name: 'proxy', state: 'working' }]);
    await json('uninstall', '--yes');
    const left = Object.keys(box.snapshot()).filter((path) => statSync(join(box.root, path)).isFile());
    const saved = [history.PARTS_FILE, history.SOURCE.path, ...Object.values(history.SAVED)];
    const theirs = [
      ...Object.keys(history.HOST_FILES),
      'export.json',
      history.ROOT_FILE,
      '../project/.git/config',
      ...saved,
    ];
    expect(left.toSorted()).toEqual(theirs.map((path) => join('home', path)).toSorted());
    for (const [path, text] of Object.entries(history.HOST_FILES)) expect(box.read(path)).toBe(text);
  },
);
