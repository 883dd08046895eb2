import { Flags } from '@oclif/core';

import { GraphCommand, rootFlag } from './base.ts';

export class GraphIndex extends GraphCommand {
  static override summary = 'Bring the index up to date, and list what it skips';
  static override examples = ['<%= config.bin %> graph index', '<%= config.bin %> graph index --root ../other --all'];

  static override flags = {
    rebuild: Flags.boolean({ summary: 'Discard the index first' }),
    all: Flags.boolean({ summary: 'List every skipped path' }),
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { flags } = await this.parse(GraphIndex);
    return this.answer(flags.root, (graph) => graph.update({ rebuild: flags.rebuild, listAll: flags.all }));
  }
}
