import { expect, test } from 'vitest';
import { ArchivePolicy } from '../../lib/archive.ts';
import { Dispatcher, Registry } from '../../lib/kernel.ts';
import { Agent, BOUND, fileText, UNBOUND } from '../proxy/agent.ts';
import { Provider } from '../proxy/provider/provider.ts';

/** Fifty reads against the billing mock. Returns the bill, in tokens at the price of uncached input. */
function converse(model, edit) {
  const provider = Object.assign(new Provider(), { binds: model === BOUND });
  const agent = new Agent(provider, undefined, model);
  for (let n = 0; n < 50; n++) {
    provider.now += 10_000;
    const { whole } = provider.answer('/v1/messages', edit(JSON.parse(agent.body), provider.now), {});
    agent.sent.push(whole);
    const use = { type: 'tool_use', id: `call-${n}`, name: 'Read', input: { file_path: `/file${n}` } };
    const result = { type: 'tool_result', tool_use_id: use.id, content: fileText(`/file${n}`) };
    agent.messages.push({ role: 'assistant', content: [use] }, { role: 'user', content: [result] });
  }
  return agent.cost;
}

test("the policy lowers the mock's bill in few batches, and the dispatcher expands what it left out", async () => {
  const dispatcher = new Dispatcher(new Registry());
  const policy = new ArchivePolicy({ api: 'anthropic', archive: dispatcher.archive });
  const turns = [];
  const cost = converse(UNBOUND, (request, now) => turns[turns.push(policy.apply(request, now)) - 1].request);
  expect(cost).toBeLessThan(converse(UNBOUND, (request) => request) * 0.9);
  expect(turns.filter(({ reason }) => reason === 'pays back').length).toBeLessThan(4);
  const { request, cuts } = turns.at(-1);
  expect(request.messages[2].content[0].content).toContain(`expand ${cuts[0].archiveId}]`);
  const { text } = await dispatcher.call({ id: 'e', name: 'expand', input: { id: cuts[0].archiveId } });
  expect(text).toBe(fileText('/file0'));
});

test('it leaves alone what it may not edit or cannot read, and names a bad option', () => {
  const options = { api: 'anthropic', archive: new Map() };
  const policy = new ArchivePolicy(options);
  const bound = JSON.parse(new Agent(undefined, undefined, BOUND).body);
  expect(policy.apply(bound)).toEqual({ request: bound, cuts: [], reason: 'an edit would void signed thinking' });
  expect(policy.apply({ prompt: 'x' }).reason).toContain('not understood');
  expect(() => new ArchivePolicy({ ...options, age: 0 })).toThrow('age in the options of ArchivePolicy');
  expect(() => new ArchivePolicy({ ...options, api: 'other' })).toThrow('Use one of anthropic');
});

test('the default archive evicts nothing when it is full, and expand refuses a changed original', async () => {
  const dispatcher = new Dispatcher(
    new Registry().add({ name: 'echo', description: 'Echo', inputSchema: { type: 'object' }, run: ({ text }) => text }),
  );
  const echo = (text) => dispatcher.call({ id: 'c', name: 'echo', input: { text } });
  const expand = async (id) => (await dispatcher.call({ id: 'e', name: 'expand', input: { id, lines: '1' } })).text;
  const { archiveId } = await echo('first\n'.repeat(10_000));
  dispatcher.archive.set('filler', 'x'.repeat(64 * 2 ** 20 - 60_000));
  expect((await echo('second\n'.repeat(10_000))).text).toContain('could not be archived');
  expect(await expand(archiveId)).toBe('first\n');
  dispatcher.archive.set(archiveId, 'changed');
  expect(await expand(archiveId)).toContain('does not match its digest');
});
