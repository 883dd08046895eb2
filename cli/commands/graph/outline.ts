import { Args, Flags } from '@oclif/core';
import { ReadRequest } from '../../../packs/graph/index.ts';
import { GraphCommand, knownFlag, offsetFlag, rootFlag } from './base.ts';

export class GraphOutline extends GraphCommand {
  static override summary = "Print a file's definitions with their lines";
  static override examples = [
    '<%= config.bin %> graph outline src/app.ts',
    '<%= config.bin %> graph outline src/app.ts --signatures',
  ];
  static override args = {
    path: Args.string({ required: true, description: 'A file of the repository', ignoreStdin: true }),
  };
  static override flags = {
    signatures: Flags.boolean({ summary: 'Print declarations rather than names' }),
    ...offsetFlag,
    ...knownFlag,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphOutline);
    const view = flags.signatures ? 'signatures' : 'map';
    const request = this.checked(ReadRequest, { ...flags, view, path: this.located(args.path, flags.root) });
    return this.answer(flags.root, (graph) => graph.read(request));
  }
}
