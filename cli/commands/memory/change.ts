import { buffer } from 'node:stream/consumers';
import { Args, Flags } from '@oclif/core';
import { ToolkitError, UsageError } from '../../../core/errors.ts';
import { counted, headOf } from '../../../core/kernel/text.ts';
import { exactText } from '../../../core/text/decode.ts';
import { changeFlags } from '../base.ts';
import { idArg, MemoryCommand, userFlag } from './base.ts';

const fieldFlags = {
  title: Flags.string({ summary: 'Its title, which is otherwise its first line' }),
  kind: Flags.string({ summary: 'Any word, such as decision, convention or gotcha' }),
  tag: Flags.string({
    summary: 'Its tags, repeated or with commas',
    multiple: true,
    multipleNonGreedy: true,
    delimiter: ',',
    aliases: ['tags'],
  }),
  source: Flags.string({ summary: 'Where it is from' }),
};

async function typedOrPiped(text: string | undefined): Promise<string | undefined> {
  if (text !== '-') return text;
  return exactText(await buffer(process.stdin));
}

export class MemorySave extends MemoryCommand {
  static override summary = 'Save a note. Likely secrets are redacted, and the same note is kept once';
  static override examples = [
    '<%= config.bin %> memory save "Deploys to staging need the VPN" --pin',
    '<%= config.bin %> memory save "Staging is on port 8443 now" --supersedes 3fa9c1d2',
    '<%= config.bin %> memory save - --title "Release steps" < steps.md',
  ];
  static override args = {
    text: Args.string({ required: true, description: 'The text, or - to read it from stdin', ignoreStdin: true }),
  };
  static override flags = {
    ...fieldFlags,
    user: userFlag,
    pin: Flags.boolean({ summary: 'Give it to every new session' }),
    supersedes: Flags.string({ summary: 'The note that this one replaces', helpValue: 'ID' }),
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(MemorySave);
    const { title, kind, tag: tags, source = 'user', user: forUser, pin, supersedes } = flags;
    const draft = { text: await typedOrPiped(args.text), title, kind, tags, source };
    using notes = await this.open({ create: true });
    const { save, redactionNotice } = await import('../../../packs/memory/index.ts');
    const { note, existed, redacted } = save(notes, draft, { forUser, pin, supersedes });
    this.print([`${existed ? 'Already saved' : 'Saved'} as ${note.id}.`, ...redactionNotice(redacted)]);
    return { ...(await this.asJson(notes))(note), existed, redacted };
  }
}

export class MemoryEdit extends MemoryCommand {
  static override summary = 'Change the given fields of a note';
  static override examples = ['<%= config.bin %> memory edit 3fa9c1d2 --text "Staging is on port 8443" --tag ops'];
  static override args = { id: idArg };
  static override flags = { text: Flags.string({ summary: 'Its text, or - to read it from stdin' }), ...fieldFlags };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(MemoryEdit);
    const { title, kind, tag: tags, source } = flags;
    const fields = { text: await typedOrPiped(flags.text), title, kind, tags, source };
    if (Object.values(fields).every((value) => value === undefined)) {
      throw new UsageError('Nothing was given to change.', { next: 'Add --text, --title, --kind, --tag or --source.' });
    }
    using notes = await this.open();
    const { edit, redactionNotice } = await import('../../../packs/memory/index.ts');
    const { note, redacted } = edit(notes, args.id, fields);
    this.print([`Changed ${note.id}.`, ...redactionNotice(redacted)]);
    return { ...(await this.asJson(notes))(note), redacted };
  }
}

export class MemoryPin extends MemoryCommand {
  static override summary = 'Give a note to every new session';
  static override examples = ['<%= config.bin %> memory pin 3fa9c1d2', '<%= config.bin %> memory pin 3fa9c1d2 --off'];
  static override args = { id: idArg };
  static override flags = { off: Flags.boolean({ summary: 'Unpin it' }) };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(MemoryPin);
    using notes = await this.open();
    const note = (await import('../../../packs/memory/index.ts')).setPinned(notes, args.id, !flags.off);
    this.print([`${flags.off ? 'Unpinned' : 'Pinned'} ${note.id}.`]);
    return (await this.asJson(notes))(note);
  }
}

export class MemoryForget extends MemoryCommand {
  static override summary = 'Delete notes or past tasks for good, from the index and the database file too';
  static override examples = [
    '<%= config.bin %> memory forget 3fa9c1d2 --yes',
    '<%= config.bin %> memory forget --tasks',
  ];
  static override strict = false;
  static override args = { id: Args.string({ description: 'One or more ids', ignoreStdin: true }) };
  static override flags = { ...changeFlags, tasks: Flags.boolean({ summary: "All of this project's past tasks" }) };

  async run(): Promise<object> {
    const { argv, flags } = await this.parse(MemoryForget);
    const given = [...new Set(argv.map(String))];
    if (given.length === 0 && !flags.tasks) throw new UsageError('Give the ids to forget, or --tasks.');
    const { forget, headline, TASK_ID } = await import('../../../packs/memory/index.ts');
    using notes = await this.open();
    const doomed = given.filter((id) => !TASK_ID.test(id)).map((id) => notes.get(id, { everywhere: true }));
    const past = await this.tasksOf(notes);
    const tasks = flags.tasks ? past.list() : given.filter((id) => TASK_ID.test(id)).map((id) => past.get(id));
    const ids = [...doomed, ...tasks].map(({ id }) => id);
    this.print([
      'This will delete:',
      ...doomed.map((note) => `  ${headline(notes, note)}`),
      ...tasks.map(({ id, request }) => `  ${id} ${headOf(request, 80)}`),
    ]);
    if (flags['dry-run']) {
      this.print(['Dry run: nothing was changed.']);
      return { changed: false, ids };
    }
    await this.confirm(flags.yes);
    if (!forget(notes, doomed, tasks)) {
      throw new ToolkitError(
        'The notes are deleted, but another process is reading the database, so its log still holds their text.',
        {
          next: 'The log is emptied when that process closes the database.',
        },
      );
    }
    const andTasks = flags.tasks || tasks.length > 0 ? ` and ${counted(tasks.length, 'past task')}` : '';
    this.print([`Forgot ${counted(doomed.length, 'note')}${andTasks}.`]);
    return { changed: true, ids };
  }
}
