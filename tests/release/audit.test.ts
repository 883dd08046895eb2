import { expect, onTestFinished, test, vi } from 'vitest';
import { audit, requireAudit } from '../../release/audit/audit.ts';
import { readExceptions } from '../../release/audit/exceptions.ts';
import { listen } from '../harness/loopback.ts';
import { Sandbox } from '../harness/sandbox.ts';

const shipped = (...names) => names.map((name) => ({ name, folder: `node_modules/${name}` }));
const exception = (name, expires) => ({ package: name, advisory: `GHSA-${name}`, reason: 'unreachable', expires });

/** The real npm asks this registry, which has one advisory for each of `vulnerable`, or with none no audits. */
async function useRegistry(vulnerable) {
  const { url, close } = await listen((request, response) => {
    request.resume();
    const advisory = (name, id) => ({
      id,
      url: `https://example.com/GHSA-${name}`,
      title: `A flaw in ${name}`,
      severity: 'low',
      vulnerable_versions: '*',
    });
    const isAudit = vulnerable && request.url.endsWith('/advisories/bulk');
    response.writeHead(isAudit ? 200 : 404, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify(isAudit ? Object.fromEntries(vulnerable.map((name, id) => [name, [advisory(name, id + 1)]])) : {}),
    );
  });
  vi.stubEnv('npm_config_registry', url);
  // Left alone, this setting would make npm report a clean audit without asking.
  vi.stubEnv('npm_config_offline', 'true');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    close();
  });
}

test('an advisory on a shipped package fails, unless its own exception still holds', async () => {
  await useRegistry(['got', 're2js', 'smol-toml', 'bats']);
  const exceptions = [exception('re2js', '2020-01-01'), exception('smol-toml', '2999-01-01')];
  expect(await audit(shipped('got', 're2js', 'smol-toml'), exceptions)).toEqual({
    verdict: 'fail',
    lines: [
      'got: GHSA-got (low) A flaw in got',
      're2js: GHSA-re2js (low) A flaw in re2js; its exception expired on 2020-01-01',
      'smol-toml: GHSA-smol-toml (low) A flaw in smol-toml; accepted until 2999-01-01: unreachable',
    ],
  });
  expect((await audit(shipped('smol-toml'), exceptions)).verdict).toBe('pass');
});

test('an audit that could not run stops publishing, but not a local build', async () => {
  await useRegistry(undefined);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  await requireAudit(shipped('got'), { publish: false });
  expect(log).toHaveBeenCalledWith(expect.stringContaining('Audit: inconclusive'));
  await expect(requireAudit(shipped('got'), { publish: true })).rejects.toThrow('must not be published');
});

test('an exception needs a reason and an expiry date', () => {
  const sandbox = Sandbox.create();
  const read = (change) =>
    readExceptions(sandbox.write('list.json', [{ ...exception('got', '2030-01-01'), ...change }]));
  expect(read({})).toHaveLength(1);
  expect(() => read({ reason: ' ' })).toThrow('0.reason');
  expect(() => read({ expires: 'never' })).toThrow('0.expires');
});
