import { expect, test } from 'vitest';
import { networkOf, proxyFor } from '../../core/system/network/proxies.ts';

test.each([
  ['corp.test', 'https://llm.corp.test', true],
  ['corp.test', 'https://notcorp.test', false],
  ['a.test, .CORP.test', 'https://corp.test', true],
  ['a.test *.corp.test', 'https://llm.corp.test', true],
  ['corp.test:443', 'https://corp.test', true],
  ['corp.test:8443', 'https://corp.test', false],
  ['10.0.0.0/8', 'https://10.2.3.4', true],
  ['10.0.0.0/8,10.0.0.0/99,fd00::/8', 'https://11.2.3.4', false],
  ['10.2.3.4:8443', 'https://10.2.3.4:8443', true],
  ['fd00::/8', 'https://[fd12::1]', true],
  ['::1', 'https://[::1]:8443', true],
  ['[::1]:8443', 'https://[::1]:8443', true],
  ['*', 'https://corp.test', true],
  [',', 'https://corp.test.', false],
])('NO_PROXY=%s and %s: exempt is %s', (NO_PROXY, url, isExempt) => {
  const network = networkOf({ HTTPS_PROXY: 'proxy.test:8080', NO_PROXY }, []);
  expect(proxyFor(new URL(url), network)).toBe(isExempt ? undefined : 'http://proxy.test:8080');
});
