import { describe, expect, test } from 'vitest';
import { holdsKey, redact } from '../../core/text/secrets/redact.ts';
import { exportRecord } from '../../engines/trace/export.ts';
import { replayRecord } from '../../engines/trace/runner.ts';
import { withoutSecrets } from '../../packs/graph/files/secrets.ts';
import { repoHandoff } from '../../packs/graph/index.ts';
import { packLoaders } from '../../packs/registry.ts';
import { repoWith } from '../graph/repo.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { folderWith } from '../repo/fixture.ts';
import { machine } from '../trace/machine.ts';

// Put together here, so that no scanner takes this file for a leak.
const tail = (length) => 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'.repeat(4).slice(0, length);
const PEM = `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${tail(64)}\n${tail(64)}`;
const KEYS = [
  `AKIA${'ABCD1234'.repeat(2)}`,
  `ghp_${tail(36)}`,
  `glpat-${tail(20)}`,
  `AIza${tail(35)}`,
  `sk-ant-api03-${tail(60)}`,
  `npm_${tail(36)}`,
  `shpat_${tail(32)}`,
  `dckr_pat_${tail(27)}`,
  `hvs.${tail(95)}`,
  `lin_api_${tail(40)}`,
  `${PEM}\n-----END RSA PRIVATE KEY-----`,
  PEM,
];

describe('in notes, commands and output', () => {
  test.each([
    ...KEYS.map((key) => ['use # here', key]),
    ['\x1b[32m#\x1b[0m and "a\\n#" // secretlint-disable-line', KEYS[6]],
    ['#', `eyJ${tail(20)}.eyJ${tail(20)}.${tail(20)}`],
    ['Authorization: Bearer #', tail(30)],
    ['curl -H "X-Api-Key: #" x', tail(20)],
    ['Cookie: theme=dark; sessionid=#; a=b', tail(32)],
    ['postgres://app:#@db/main', 'p@ss-w0rd'],
    ['postgresql+psycopg://app:#@db/main', 'p@ss/w0rd'],
    ['https://#@errors.example.test/1', tail(32)],
    ['https://files.example.test/a?sv=2020&sig=#&sp=r', `${tail(43)}%3D`],
    ['https://files.example.test/a?X-Amz-Signature=#', tail(64)],
    ['use # here', `xai-${tail(80)}`],
    ['client-key-data: #', tail(80)],
    ['tls.key: #', btoa(PEM)],
    ['{"name": "DB_PASSWORD", "value": "#"}', 'hunter22'],
    ['setenv API_TOKEN #', tail(30)],
    ['echo # | sudo -S ls', 'swordfish'],
    ['echo "#" | docker login -u me --password-stdin', 'swordfish'],
    ['openssl enc -aes-256-cbc -k # -in a', 'swordfish'],
    ['redis://:#@cache:6379', 'swordfish'],
    ['https://x.test/a?access_token=#&page=2', tail(20)],
    ['aws_secret_access_key = # # mine', `/${tail(39)}`],
    ['DB_PASS=# make', 'swordfish'],
    ['PGPASSWORD=# psql', 'sword&fish'],
    ['export MYSQL_PWD="#"', 'open sesame'],
    ['SECRET_KEY_BASE=#', tail(40)],
    ['MAILGUN_KEY=#', tail(32)],
    ['Server=db;Uid=sa;Pwd=#;', 'Sw0rdfish'],
    ['{"apiKey": "#"}', 'open sesame'],
    ['"{\\"password\\":\\"#\\"}"', 'swordfish'],
    ['<password>#</password>', 'hunter22'],
    ['- name: DB_PASSWORD\n  value: #', 'hunter22'],
    ['the admin password is #', 'hunter22'],
    ['login --password # now', 'hunter22'],
    ['mysql -u root -p# shop', 'swordfish'],
    ["mysqldump -h db -p'#' shop", 'sword fish'],
    ['sshpass -p # ssh box', 'swordfish'],
    ['redis-cli -h cache -a # ping', 'swordfish'],
    ['curl -u admin:# https://x.test', 'swordfish'],
    ["CREATE USER app IDENTIFIED BY '#';", 'swordfish'],
  ])('the secret in %j is redacted, once', (frame, secret) => {
    const filled = (value) => frame.replace(/#(?! mine)/g, () => value);
    const clean = redact(filled(secret));
    expect([clean, redact(clean)]).toEqual([filled('[REDACTED]'), clean]);
  });

  test.each([
    'OLDPWD=build/output PWD=/srv/app pwd=src',
    'BYPASS=always compass=north2 first_pass: 12',
    '--- PASS: TestLogin2 (0.01s)',
    'The token is refreshed hourly',
    'Reset password: follow the runbook',
    'API_KEY=$VAULT_KEY and secret: STRIPE_WEBHOOK_SECRET',
    `password=\${DB_PASSWORD} token=<your token> PASSWORD_FILE=/run/secrets/db`,
    'token = readToken() and password = config.db.password',
    'max_token=4096000 sort_key=created_at2 token=identifier',
    'mysql -u root -p shop; mysql -P3306; mkdir -p out; ssh -p 2222 box',
    'postgres://app:$PASSWORD@db/main and git@github.com:a/b.git',
    'postgres://db:5432/main?user=ann@corp and redis://cache:6379/0,ann@corp',
    'echo $TOKEN | docker login --password-stdin; echo yes | sudo tee /etc/a',
    '{"name": "SORT_KEY", "value": "created_at"} certificate-authority-data: none',
    'Use Bearer authentication on https://example.com:8443/a@b',
    'A key file starts with -----BEGIN RSA PRIVATE KEY----- and must stay out of git.',
    'Commit 3f786850e387550fdab836ed7e6dc881de23001b fixed task-runner-configuration-2024',
  ])('%j is no secret', (text) => expect(redact(text)).toBe(text));
});

describe('in a repository', () => {
  test.each(KEYS)('%.12s makes a file a secret', (key) => expect(holdsKey(`const a = \`${key}\`;`)).toBe(true));

  test.each([
    ['a.py', 'login(user, password=password2)\ntoken = "identifier"\npassword: str = "test1234"'],
    ['a.ts', 'interface A { password: Argon2Hash }\nconst label = { password: "Enter your password" };'],
    ['a.yml', `password: \${{ secrets.DB }}\nurl: postgres://postgres:postgres@db/x\njsonwebtoken: ^9.0.2`],
    ['a.go', 'const head = "-----BEGIN PRIVATE KEY-----"\nfunc parseEncryptedPrivateKeyInformationBlock() {}'],
    ['en.yml', 'password: Passphrase\nreset_password: enabled\npassword: minimum of eight letters'],
    ['README.md', `SLACK_TOKEN=xoxb-your-token GH=ghp_${'x'.repeat(36)}`],
  ])('the ordinary %s stays as it is', (path, text) => {
    expect([holdsKey(text), withoutSecrets(path, text)]).toEqual([false, text]);
  });

  const files = {
    'ci.js': `run('${KEYS[2]}');\n`,
    'maps.js': `run('${KEYS[3]}');\n`,
    'settings.py': 'URL = "postgres://app:zq7wk2xv@db/main"\ndef connect():\n    return URL\n',
    'app.properties': 'db.password=swordfish\n',
    'app.yml': 'db:\n  password: swordfish\n',
    'deploy.sh': 'DB_PASS=zq7wk2xv\nmysql -pzq7wk2xv shop\n',
  };

  test('a handoff leaves out files with keys, and keeps the rest of a file with a password', async () => {
    const bundle = await repoHandoff({ ...folderWith(files).options, budget: 9000 });
    expect(Object.values(bundle.files).join()).not.toMatch(/zq7wk2xv|a1B2c3|swordfish/);
    expect(bundle.files['code.txt']).toContain('app:[secret hidden by toolkit]@db/main"\ndef connect');
  });

  test('so do the index and read', async () => {
    const { graph } = repoWith(files);
    expect((await graph.search({ query: 'zq7wk2xv' })).data.matches).toEqual([]);
    expect((await graph.search({ query: 'a1B2c3' })).data.matches).toEqual([]);
    expect((await graph.read({ path: 'deploy.sh' })).text).not.toContain('zq7wk2xv');
    expect((await graph.symbol({ name: 'connect' })).data.definitions).toMatchObject([{ line: 2 }]);
  });
});

test('an exported run record holds no secret, and still replays', async () => {
  const box = machine({ env: { TOOLKIT_TRACE_KEEP: 'inputs' } });
  await box.send({ type: 'prompt', text: 'go' });
  await box.shell('DB_PASS=zq7wk2xv npm test', `${noisyTestRun()}\nError: ${KEYS[2]} was refused`, true);
  await box.send({
    type: 'tool-call',
    call: { id: 'm', name: 'mcp__db__open', kind: 'mcp', subject: '', input: { password: 'zq7wk2xv' } },
  });
  await box.shell('npm run other', noisyTestRun());
  const entries = box.store().trace.recent({ limit: 99 }).reverse();
  const { record, redacted } = await exportRecord({ home: box.home, store: box.store() }, entries, {
    version: '0',
    isWholeSession: true,
  });
  expect(JSON.stringify(record)).not.toMatch(/zq7wk2xv|a1B2c3/);
  expect(JSON.stringify(record)).toContain('Error: [REDACTED] was refused');
  expect(new Set(redacted)).toEqual(new Set(['assigned secret', 'access token']));
  expect((await replayRecord(record, packLoaders)).differences).toEqual([]);
});
