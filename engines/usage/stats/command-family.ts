/** Programs whose first word says little without their second. */
const WITH_SUBCOMMANDS = new Set(
  'git gh go cargo npm pnpm yarn bun npx uv pip poetry docker kubectl make mise just dotnet gradle mvn bundle'.split(
    ' ',
  ),
);
const PREPARATIONS = new Set(['cd', 'export', 'set', 'source', 'echo', 'sleep', 'mkdir']);
const WRAPPER = /^(?:\w+=.*|sudo|env|time|timeout|nice|\d+[sm]?)$/;
const OPTIONS_WITH_VALUE = new Set(['-C', '-c', '-R']);

/** `cd app && CI=1 git -C lib diff | head` is of the family `git diff`. A label only, so it need not parse shell. */
export function commandFamily(command: string): string {
  const steps = command.split(/&&|\|\||[;|\n]/).flatMap((step) => {
    const words = step
      .trim()
      .replace(/^[({]\s*/, '')
      .split(/\s+/);
    const start = words.findIndex((word) => !WRAPPER.test(word));
    const program = words[start]?.split('/').at(-1);
    return program && !program.startsWith('#') ? { program, rest: words.slice(start + 1) } : [];
  });
  const step = steps.find(({ program }) => !PREPARATIONS.has(program)) ?? steps[0];
  if (!step) return '(no command)';
  const { program, rest } = step;
  if (!WITH_SUBCOMMANDS.has(program)) return program;
  const second = rest.find((word, at) => !word.startsWith('-') && !OPTIONS_WITH_VALUE.has(rest[at - 1] ?? ''));
  return second && /^[a-z][\w:-]*$/.test(second) ? `${program} ${second}` : program;
}
