import { Args, Flags } from '@oclif/core';
import { SEARCH_MODES, SearchRequest } from '../../../packs/graph/index.ts';
import { GraphCommand, rootFlag, scopeFlags } from './base.ts';

export class GraphSearch extends GraphCommand {
  static override summary = 'Find text, a pattern, an identifier or a path';
  static override examples = [
    '<%= config.bin %> graph search "content-length"',
    '<%= config.bin %> graph search "func .*Handler|ServeHTTP" --exclude "*_test.go"',
  ];
  static override args = {
    query: Args.string({
      required: true,
      description: "Text, or a pattern in ripgrep's syntax. Lower case matches any case",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    mode: Flags.string({ summary: 'Read the query in one way only', options: SEARCH_MODES }),
    limit: Flags.integer({ summary: 'Matches on a page (default: 50)', helpValue: 'N' }),
    cursor: Flags.string({ summary: 'Where the last page ended', helpValue: 'PLACE' }),
    ...scopeFlags,
    ...rootFlag,
  };

  async run(): Promise<object> {
    const { args, flags } = await this.parse(GraphSearch);
    const request = this.checked(SearchRequest, { ...args, ...flags });
    return this.answer(flags.root, (graph) => graph.search(request));
  }
}
