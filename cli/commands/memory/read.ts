import { Args, Flags } from '@oclif/core';
import { allFlag, idArg, MemoryCommand } from './base.ts';

export class MemorySearch extends MemoryCommand {
  static override summary = 'Find notes and past tasks by words or by a question, best first';
  static override examples = [
    '<%= config.bin %> memory search "how do we deploy to staging?"',
    '<%= config.bin %> memory search --limit 3 -- --force-with-lease',
  ];
  static override strict = false;
  static override args = { query: Args.string({ description: 'Any text', ignoreStdin: true }) };
  static override flags = {
    limit: Flags.integer({ default: 10, min: 1, summary: 'At most this many', helpValue: 'N' }),
    all: allFlag,
  };

  async run(): Promise<object> {
    const { argv, flags } = await this.parse(MemorySearch);
    const { search, coverageText, hitText, missingFiles, cutNotice, searchTasks } = await import(
      '../../../packs/memory/index.ts'
    );
    for (const notice of cutNotice(argv.join(' '))) this.context.warn(notice);
    using notes = await this.open();
    const hits = search(notes, argv.join(' '), { limit: flags.limit, everywhere: flags.all });
    this.print(
      hits.length > 0
        ? hits.map((hit) => hitText(notes, hit))
        : [`No notes match these words. ${coverageText(notes, { everywhere: flags.all })}`],
    );
    const { found, lines } = searchTasks(await this.tasksOf(notes), argv.join(' '), flags.limit);
    this.print(lines);
    return {
      tasks: found,
      notes: hits.map(({ note, snippet }) => ({
        id: note.id,
        title: note.title,
        snippet,
        stale: missingFiles(notes, note).length > 0,
      })),
    };
  }
}

export class MemoryGet extends MemoryCommand {
  static override summary =
    "Print a note or a past task, or with `checkpoint` as the id, where this folder's last session stopped";
  static override examples = ['<%= config.bin %> memory get 3fa9c1d2', '<%= config.bin %> memory get checkpoint'];
  static override args = { id: idArg };

  async run(): Promise<object> {
    const { id } = (await this.parse(MemoryGet)).args;
    const { CHECKPOINT_ID, latestCheckpointText, noteText, TASK_ID, taskText } = await import(
      '../../../packs/memory/index.ts'
    );
    using notes = await this.open();
    if (id === CHECKPOINT_ID) {
      const text = latestCheckpointText(notes, this.context.config());
      this.print([text]);
      return { id, text };
    }
    if (TASK_ID.test(id)) {
      const task = (await this.tasksOf(notes)).get(id);
      this.print([taskText(task)]);
      return task;
    }
    const note = notes.get(id, { everywhere: true });
    this.print([noteText(notes, note)]);
    return (await this.asJson(notes))(note);
  }
}

export class MemoryList extends MemoryCommand {
  static override summary = "List this project's notes and yours, pinned ones and then the latest first";
  static override examples = ['<%= config.bin %> memory list', '<%= config.bin %> memory list --stale'];
  static override flags = {
    kind: Flags.string({ summary: 'Only notes of this kind' }),
    tag: Flags.string({ summary: 'Only notes with this tag' }),
    pinned: Flags.boolean({ summary: 'Only pinned notes' }),
    stale: Flags.boolean({ summary: 'Only notes that name a file which is gone' }),
    superseded: Flags.boolean({ summary: 'Include superseded notes' }),
    limit: Flags.integer({ min: 1, summary: 'At most this many', helpValue: 'N' }),
    all: allFlag,
  };

  async run(): Promise<object> {
    const { all, stale, limit, ...selection } = (await this.parse(MemoryList)).flags;
    const { coverageText, headline, missingFiles } = await import('../../../packs/memory/index.ts');
    using notes = await this.open();
    const listed = notes
      .list({ ...selection, everywhere: all, limit: stale ? undefined : limit })
      .filter((note) => !stale || missingFiles(notes, note).length > 0)
      .slice(0, limit);
    if (this.jsonEnabled()) return { notes: listed.map(await this.asJson(notes)) };
    this.print(
      listed.length > 0
        ? listed.map((note) => headline(notes, note))
        : [`No notes. ${coverageText(notes, { everywhere: all, superseded: selection.superseded })}`],
    );
    return {};
  }
}
