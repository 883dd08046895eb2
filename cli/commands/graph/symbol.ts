import { Args, Flags } from '@oclif/core';
import { SymbolRequest } from '../../../packs/graph/index.ts';
import { GraphCommand, knownFlag, offsetFlag, rootFlag } from './base.ts';

export class GraphSymbol extends GraphCommand {
  static override summary = 'Print the definition of a name';
  static override examples = [
    '<%= config.bin %> graph symbol parseCookie',
    '<%= config.bin %> graph symbol Router.add --path src',
  ];
  static override args = {
    name: Args.string({ required: true, description: 'A name, or Class.name', ignoreStdin: true }),
  };
  static override flags = {
    path: Flags.string({ summary: 'Only the definitions in this file or folder', helpValue: 'GLOB' }),
    ...offsetFlag,
    ...knownFlag,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphSymbol);
    const request = this.checked(SymbolRequest, { ...args, ...flags });
    return this.answer(flags.root, (graph) => graph.symbol(request));
  }
}
