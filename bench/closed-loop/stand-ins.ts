// No recorded command is ever run. Each call becomes a harmless one of the same kind and size that prints the recorded
// result. Recorded text goes only into files and into fields that the host does not act on.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The host saves a longer shell result to a file, and shows only its start. */
const SHELL_CHARACTERS = 29_000;
const PRINTS_FILES = /(?:^|[;&(\n]\s*)(?:cat|sed|head|tail|nl|awk|jq|git (?:show|diff|blame)|gh pr diff)\b/;
const SEARCHES = /(?:^|[;&(\n]\s*)(?:grep|rg|git grep)\b/;

const digestOf = (...texts) => createHash('sha256').update(texts.join('\0')).digest('hex').slice(0, 8);

export class StandIns {
  written = 0;

  constructor(folder) {
    this.folder = folder;
    mkdirSync(join(folder, 'r'), { recursive: true });
    writeFileSync(join(folder, 'run'), '#!/bin/sh\ncat "$1"\nexit "$2"\n', { mode: 0o755 });
    writeFileSync(join(folder, 'grep'), '#!/bin/sh\ncat "$2"\n', { mode: 0o755 });
  }

  /** The tool's name and input. A call that is repeated with the same result gets the same stand-in. */
  of(call) {
    const { kind, subject, input, result, failed } = call;
    if (failed) return this.shell(call, (file) => `./run ${file} 1`, result.replace(/^Exit code \d+\n/, ''));
    if (kind === 'read' || result.length > SHELL_CHARACTERS) return this.read(call);
    if (kind === 'edit') {
      return { name: 'Write', input: { file_path: join(this.folder, 'r', `w${this.written++}`), content: input } };
    }
    if (kind === 'search' || (kind === 'shell' && SEARCHES.test(subject) && !PRINTS_FILES.test(subject))) {
      return this.shell(call, (file) => `./grep -rn ${file}`);
    }
    return this.shell(call, (file) =>
      kind === 'shell' && !PRINTS_FILES.test(subject) ? `./run ${file} 0` : `cat ${file}`,
    );
  }

  shell({ input, result }, commandFor, printed = result) {
    const command = commandFor(this.save(input, printed));
    return { name: 'Bash', input: { command, description: input } };
  }

  /** The host numbers the lines again. */
  read({ input, result }) {
    const file = this.save(input, result.replaceAll(/^ *\d+[\t→]/gm, ''));
    return { name: 'Read', input: { file_path: join(this.folder, file) } };
  }

  /** A file is never changed, since the host would tell the model of that. */
  save(input, text) {
    const file = `r/${digestOf(input, text)}`;
    try {
      writeFileSync(join(this.folder, file), text, { flag: 'wx' });
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    return file;
  }
}
