import { Args, Flags } from '@oclif/core';
import { ContextRequest } from '../../../packs/graph/index.ts';
import { GraphCommand, knownFlag, rootFlag, scopeFlags } from './base.ts';

export class GraphContext extends GraphCommand {
  static override summary = 'Print the lines that a task most likely needs, within a budget';
  static override examples = [
    '<%= config.bin %> graph context "retries ignore the timeout" --budget 1200',
    '<%= config.bin %> graph context "how are cookies signed" --include src --plan',
  ];
  static override args = {
    task: Args.string({ required: true, description: 'The task, in plain words', ignoreStdin: true }),
  };
  static override flags = {
    budget: Flags.integer({ summary: 'Tokens of source (default: graph.budget)', helpValue: 'N' }),
    plan: Flags.boolean({ summary: 'Print the places, and no source' }),
    ...scopeFlags,
    ...knownFlag,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphContext);
    const request = this.checked(ContextRequest, { ...args, ...flags });
    return this.answer(flags.root, (graph) => graph.context(request));
  }
}
