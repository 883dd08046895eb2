import { chmodSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../core/system/which.ts';
import { expandBraces } from '../../core/text/braces.ts';
import { splitIdentifier } from '../../core/text/identifiers.ts';
import { scratchFolder } from '../measure/transcripts.ts';

test.each([
  ['*.{ts,js}', ['*.ts', '*.js']],
  ['*.{pem}', ['*.pem']],
  ['{a,b/{c,d}}.key', ['a.key', 'b/c.key', 'b/d.key']],
  ['.env{,.local}', ['.env', '.env.local']],
  ['a\\{b\\}', ['a{b}']],
  ['a{b', ['a{b']],
])('the braces of %s are expanded', (glob, patterns) => {
  expect(expandBraces(glob)).toEqual(patterns);
});

test.each([
  ['parseURLs', 'parse urls'],
  ['XMLHttpRequest', 'xml http request'],
  ['base64_URL2', 'base64 url2'],
  ['größeÄndern', 'größe ändern'],
])('%s is split into words', (identifier, words) => {
  expect(splitIdentifier(identifier).join(' ')).toBe(words);
});

test.skipIf(process.platform === 'win32')('a file on PATH that cannot be run is passed over', () => {
  const folder = scratchFolder();
  const files = [folder.write('a/tool', ''), folder.write('b/tool', '')];
  chmodSync(files[1], 0o755);
  expect(which('tool', { PATH: files.map(dirname).join(delimiter) })).toBe(files[1]);
  expect(which('node', {})).toBeUndefined();
});
