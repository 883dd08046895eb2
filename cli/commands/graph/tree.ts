import { Args, Flags } from '@oclif/core';
import { TreeRequest } from '../../../packs/graph/index.ts';
import { GraphCommand, offsetFlag, rootFlag } from './base.ts';

export class GraphTree extends GraphCommand {
  static override summary = 'Print the indexed folders and files';
  static override examples = ['<%= config.bin %> graph tree', '<%= config.bin %> graph tree src --depth 2'];
  static override args = {
    path: Args.string({ required: false, description: 'A folder of the repository', ignoreStdin: true }),
  };
  static override flags = {
    depth: Flags.integer({ summary: 'Levels to open (default: what fits in 80 lines)', helpValue: 'N' }),
    ...offsetFlag,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphTree);
    const request = this.checked(TreeRequest, { ...flags, path: this.located(args.path, flags.root) });
    return this.answer(flags.root, (graph) => graph.tree(request));
  }
}
