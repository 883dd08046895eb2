// The mock against what the real API answered in anthropics/claude-cookbooks, on Sonnet 4.6:
// tool_use/context_engineering/context_engineering_tools.ipynb, cells 30 and 49.
import { expect, test } from 'vitest';
import { billMessages } from './anthropic.ts';
import { PrefixCache } from './cache.ts';

const use = (name, bytes = 5000) => ({ name, bytes });
const times = (count, one) => Array(count).fill(one);
const [memory, reads] = [use('memory'), times(4, use('read_file'))];
const research = [memory, ...reads, memory, ...reads];

test.each([
  ['two rounds of reads', 6, research, 2],
  ['one more excluded call', 6, [...research, memory], 2],
  ['two more', 6, [...research, ...times(2, memory)], 2],
  ['three more', 6, [...research, ...times(3, memory)], 2],
  ['then two searches', 6, [...research, ...times(3, memory), ...times(2, use('search_files'))], 4],
  ['a result of 36 bytes among the old', 4, [...reads, use('record_finding', 36), ...reads], 4],
])('clears as the provider did: %s', (_name, keep, uses, cleared) => {
  const messages = uses.flatMap(({ name, bytes }, at) => [
    { role: 'assistant', content: [{ type: 'tool_use', id: `t${at}`, name, input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: `t${at}`, content: 'x'.repeat(bytes) }] },
  ]);
  const edit = {
    type: 'clear_tool_uses_20250919',
    trigger: { type: 'input_tokens', value: 1000 },
    keep: { type: 'tool_uses', value: keep },
    exclude_tools: ['memory'],
  };
  const { context_management } = billMessages(
    { model: 'claude-sonnet-4-6', messages, context_management: { edits: [edit] } },
    { 'anthropic-beta': 'context-management-2025-06-27' },
    { cache: new PrefixCache(), now: 0, bytesPerToken: 3 },
  );
  expect(context_management.applied_edits).toMatchObject([{ cleared_tool_uses: cleared }]);
});
