/** Output of each kind, and of kinds that make careless patterns slow, at any size. */
const lines = (make) => (bytes) => {
  const all = [];
  for (let n = 0, size = 0; size < bytes; n++) size += all[all.push(make(n)) - 1].length + 1;
  return all.join('\n');
};
const repeated = (piece) => (bytes) => piece.repeat(bytes / piece.length);

export const shapes = {
  'go test -v': lines((n) => `=== RUN   TestCart/case_${n}\n--- PASS: TestCart/case_${n} (0.00s)`),
  'vitest in colour': lines((n) => ` \x1b[32m✓\x1b[39m src/cart.test.ts > cart > case ${n} \x1b[2m${n % 9}ms\x1b[22m`),
  log: lines((n) => `2026-01-05T10:00:${n % 60}Z 10:00:00 INFO request ${n} served in ${n % 90} ms from the cache`),
  'compiler errors': lines((n) => `src/shop/cart${n}.ts(1,14): error TS2322: Type 'string' is not a 'number'.`),
  'grep -rn': lines((n) => `src/shop/part${n >> 2}/cart.ts:${n}:  const total = items.reduce(add, ${n});`),
  paths: lines((n) => `./node_modules/package-${n >> 5}/dist/esm/internal/module-${n}.js`),
  table: lines((n) => `pod-${n}-7d9c     1/1     Running     ${n % 7}          ${n % 50}d      node-${n % 5}`),
  'JSON lines': lines((n) => JSON.stringify({ id: n, name: `item ${n}`, tags: ['a', 'b'], note: 'x'.repeat(n % 90) })),
  prose: lines((n) => `Paragraph ${n} says that the basket holds what the customer picked, and what it costs.`),
  'seq (hostile)': lines(String),
  'one line (hostile)': repeated('lorem ipsum '),
  'spaces (hostile)': lines(() => `x${' '.repeat(900)}`),
  'colons (hostile)': lines((n) => `${'a::'.repeat(300)}${n}`),
  'open brackets (hostile)': repeated('[\n'),
  'open strings (hostile)': repeated('{"a\n'),
  'half escapes (hostile)': repeated('\x1b[1;\x1b]'),
};
