import { Args, Flags } from '@oclif/core';
import { ReadRequest, VIEWS } from '../../../packs/graph/index.ts';
import { GraphCommand, knownFlag, offsetFlag, rootFlag } from './base.ts';

export class GraphRead extends GraphCommand {
  static override summary = 'Print part of a file: lines, a symbol, its structure, or a value of JSON';
  static override examples = [
    '<%= config.bin %> graph read src/app.ts --lines 40-80',
    '<%= config.bin %> graph read src/app.ts --symbol App.listen',
    '<%= config.bin %> graph read package.json --query /scripts',
  ];
  static override args = {
    path: Args.string({ required: true, description: 'A file of the repository', ignoreStdin: true }),
  };
  static override flags = {
    lines: Flags.string({ summary: 'Only these lines, counted from 1', helpValue: 'A-B' }),
    symbol: Flags.string({ summary: 'Only this definition', helpValue: 'NAME' }),
    view: Flags.string({ summary: 'The structure of source or of JSON', options: VIEWS }),
    query: Flags.string({ summary: 'A JSON Pointer or JMESPath expression', helpValue: 'QUERY' }),
    ...offsetFlag,
    ...knownFlag,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphRead);
    const request = this.checked(ReadRequest, { ...flags, path: this.located(args.path, flags.root) });
    return this.answer(flags.root, (graph) => graph.read(request));
  }
}
