import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport } from '@modelcontextprotocol/server';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { createServer } from '../../engines/serve/mcp.ts';
import { packLoaders } from '../../packs/registry.ts';

test('the tools and instructions of all packs together fit in 1,000 tokens', async () => {
  const packs = await Promise.all(Object.values(packLoaders).map((load) => load()));
  const offered = await Promise.all(packs.map((pack) => pack.tools()));
  const instructions = async () => packs.map((pack) => pack.instructions).join(' ');
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await (await createServer({ tools: async () => [...new Set(offered.flat())], instructions }, '1')).connect(ours);
  await client.connect(theirs);
  const { tools } = await client.listTools();

  expect(tools.find(({ name }) => name === 'context')._meta['anthropic/alwaysLoad']).toBe(true);
  // The whole listing, with the annotations that hosts keep from the model.
  expect(countTokens(JSON.stringify(tools) + (client.getInstructions() ?? ''))).toBeLessThanOrEqual(1000);
  await client.close();
});
