import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as v from 'valibot';
import { Config } from '../../../core/config/config.ts';
import { readToml } from '../../../core/edits/toml/parse.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { strictTable, validate } from '../../../core/text/validate.ts';
import { hosts } from '../../../hosts/registry.ts';
import { packLoaders } from '../../../packs/registry.ts';
import { allSettings } from '../../settings.ts';

const MAX_RUNS = 10_000;

const text = v.pipe(
  v.string(),
  v.transform((typed) => typed.replaceAll('\r\n', '\n').trim()),
  v.nonEmpty('it is empty'),
  v.excludes('\0', 'it holds a NUL character'),
);
const name = v.pipe(text, v.maxLength(80), v.regex(/^\P{Cc}*$/u, 'it holds a control character'));
const positive = v.pipe(v.number(), v.finite(), v.gtValue(0));

function named<S extends v.GenericSchema<unknown, { name: string }>>(item: S, least: number, tooFew: string) {
  return v.pipe(
    v.array(item),
    v.minLength(least, tooFew),
    v.checkItems(
      (one, at, all) => all.findIndex((other) => other.name === one.name) === at,
      ({ input }) => `the name "${input.name}" is used twice`,
    ),
  );
}

const ArmSchema = strictTable({
  name,
  packs: v.optional(v.array(v.picklist(Object.keys(packLoaders))), []),
  settings: v.optional(v.record(v.string(), v.unknown()), {}),
});

const insideRepository = v.pipe(
  text,
  v.check((path) => !isAbsolute(path) && !path.split(/[/\\]/).includes('..'), 'it has to lie inside the repository'),
);

const TaskSchema = strictTable({
  name,
  repo: text,
  ref: v.optional(text),
  setup: v.optional(text),
  prompt: text,
  check: text,
  protect: v.optional(v.array(insideRepository), []),
});

const TaskFileSchema = strictTable({
  host: v.picklist(Object.keys(hosts).filter((host) => hosts[host]?.headless)),
  model: text,
  repeats: v.optional(v.pipe(positive, v.integer()), 3),
  seed: v.optional(v.pipe(v.number(), v.integer()), 1),
  max_usd: v.optional(positive, 20),
  max_run_usd: v.optional(positive, 2),
  timeout_minutes: v.optional(v.pipe(positive, v.maxValue(1440)), 20),
  pass_env: v.optional(v.array(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "give a variable's name alone"))), []),
  arms: named(ArmSchema, 2, 'a comparison needs two arms or more. The first is the baseline'),
  tasks: named(TaskSchema, 1, 'there is no task'),
});

export type TaskFile = v.InferOutput<typeof TaskFileSchema>;
export type Arm = TaskFile['arms'][number];
export type BenchTask = TaskFile['tasks'][number];

/** `initCommand` is the command that writes a sample, for errors to suggest. */
export async function readTaskFile(path: string, initCommand: string): Promise<TaskFile> {
  const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() ? readIfPresent(path) : undefined;
  if (!bytes) throw new ToolkitError(`There is no task file at ${path}.`, { next: `To get one: ${initCommand}` });
  const next = `Correct it. For a sample that explains each key: ${initCommand}`;
  const file = validate(TaskFileSchema, readToml(bytes, path), path, next);
  const runs = file.tasks.length * file.arms.length * file.repeats;
  if (runs > MAX_RUNS) {
    throw new ToolkitError(`${path} asks for ${runs} runs, and the most is ${MAX_RUNS}.`, { next: 'Lower repeats.' });
  }
  for (const arm of file.arms) await checkSettings(arm, path);
  return file;
}

/** A mistyped setting would have the user pay to compare an arm with its twin. */
async function checkSettings({ name, packs, settings }: Arm, path: string): Promise<void> {
  const known = await allSettings();
  const config = new Config([{ path: `the arm "${name}" of ${path}`, isProject: false, table: settings }]);
  const quoted = Object.keys(settings).find((key) => key.includes('.'));
  if (quoted) {
    throw new ToolkitError(`The setting "${quoted}" of the arm "${name}" is in quotes.`, {
      next: `Write it as: settings.${quoted} = VALUE`,
    });
  }
  const [ignored] = config.ignoredKeys(known);
  if (ignored) throw new ToolkitError(`${ignored}.`, { next: '"config list" has them all.' });
  for (const setting of known) config.get(setting);
  if (packs.length === 0 && Object.keys(settings).length > 0) {
    throw new ToolkitError(`The arm "${name}" has settings and no packs.`, {
      next: 'Name the packs that they are for.',
    });
  }
}
