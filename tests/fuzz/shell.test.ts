// Our reading and quoting of commands, against bash. The commands hold only a function that prints its arguments.
import { execaSync } from 'execa';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommand } from '../../core/kernel/command.ts';
import { commandLine } from '../../hosts/common/command-line.ts';
import { outputKindOf } from '../../packs/hooks/filter/command/output-kind.ts';
import { program, testNeeding } from '../harness/needs.ts';
import { runs, textFrom } from './inputs.ts';

const withBash = testNeeding(program('bash'));

/** The words of each call of `p`, in order. */
function ranByBash(script) {
  const { stdout } = execaSync('bash', [
    '--norc',
    '-fc',
    `PATH=; p() { printf '%s\\0' p "$@"; printf '\\1'; }\n${script}`,
  ]);
  return stdout
    .split('\x01')
    .slice(0, -1)
    .map((call) => call.split('\0').slice(0, -1));
}

const SPECIAL = [...'a #;|&<>()\n', '<<E', 'é'];
const part = fc.oneof(
  fc.constantFrom('a', '-n', 'b.ts', 'x#y', 'é', 'k=v', '\\ ', '\\;', "\\'", '\\"', '\\#', 'a\\\nb'),
  textFrom([...SPECIAL, '"', '\\', '$'], 4).map((text) => `'${text}'`),
  textFrom([...SPECIAL, "'", '\\"', '\\\\', '\\$', '\\a', '\\\n'], 4).map((text) => `"${text}"`),
);
const word = fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => parts.join(''));
const call = fc
  .array(fc.tuple(fc.constantFrom(' ', '\t', ' \\\n  '), word), { maxLength: 3 })
  .map((words) => `p${words.flat().join('')}`);
const ending = fc.constantFrom(
  ...['; ', '\n', ' && ', ' &&\n', ' 2>&1\n', ' </dev/null; '],
  ...[" # don't\n", '\n# a "b\n', ' # <<E\n'],
  ...[" <<E\nit's p x\nE\n", " <<'END'\n\"\nEND\n", ' <<-"E"\n\tp y\n\tE\n', " <<\\E\n'\nE\n"],
);

withBash('a script is split into the programs and words that bash runs', async () => {
  const property = fc.property(fc.array(fc.tuple(call, ending), { maxLength: 5 }), (lines) => {
    // A here-document is looked for line by line, so a quote that spans lines can hide or fake its start.
    fc.pre(!lines.some(([, end]) => /<<.*\n./.test(end)) || !lines.some(([words]) => /['"].*\n/.test(words)));
    const script = `${lines.flat().join('')}p end`;
    expect(parseCommand(script).flatMap(({ stages }) => stages.map(({ words }) => words))).toEqual(ranByBash(script));
  });
  await fc.assert(property, runs(100));
});

withBash('the words of a command line that we write reach the program as they are', async () => {
  const words = fc.array(textFrom([...'a -=~*!{}#;|&<>()\n\'"\\$`é', '$a']), { maxLength: 8 });
  const property = fc.property(words, (args) => {
    expect(ranByBash(commandLine({ command: 'p', args }, 'linux'))).toEqual([['p', ...args]]);
  });
  await fc.assert(property, runs(30));
});

test('no text, however broken, makes the reading of a command throw', async () => {
  const pieces = [...' \n\'"\\$`;|&<>()#{}=', '<<E', 'E', '$(', 'sh -c ', 'xargs ', 'git ', 'cat a.ts', 'sudo ', '-C '];
  const property = fc.property(textFrom(pieces, 30), (text) => {
    for (const pipeline of parseCommand(text)) expect(outputKindOf(pipeline)).toBeInstanceOf(Array);
  });
  await fc.assert(property, runs(500));
});
