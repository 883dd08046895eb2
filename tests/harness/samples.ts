/** A test run whose passing lines are noise, with one error among them. */
export function noisyTestRun(count = 200, label = 'case') {
  const lines = Array.from(
    { length: count },
    (_, n) => ` \x1b[32m✓\x1b[39m src/café.test.ts > ${label} ${n} is handled 🙂 ${n % 9}ms`,
  );
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a host that fills in templates must leave this one alone
  lines.splice(count / 2, 0, 'Error: the cache at ${HOME} is stale');
  return `${lines.join('\n')}\n\n      Tests  ${count} passed (${count})`;
}

/** One pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
