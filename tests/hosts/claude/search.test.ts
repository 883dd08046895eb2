import { expect } from 'vitest';
import { pack as hooks } from '../../../packs/hooks/index.ts';
import { pack as memory } from '../../../packs/memory/index.ts';
import { PNG } from '../../harness/samples.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { archivedElsewhere, timesIn, withScripts } from '../project.ts';
import { bash, claude, onceConnected } from './claude.ts';

claude.test('the model is told of each pack, searches its own conversation, and gets an image back', async () => {
  const box = withScripts(Sandbox.create());
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] } });
  await box.install('hooks', 'memory');
  archivedElsewhere(box, 'case 117 of another conversation');
  const id = archivedElsewhere(box, PNG);
  const expand = (input) => ({ tool: 'mcp__toolkit__expand', input });
  const { turns, results } = await claude.run(box, [
    onceConnected(box, bash('./passing')),
    expand({ query: 'case 117' }),
    expand({ id }),
  ]);
  expect([hooks, memory].map(({ instructions }) => timesIn(turns.at(-1), instructions))).toEqual([1, 1]);
  expect(results[0].text).not.toContain('case 117');
  expect(results[1].text).toMatch(/searched 1 original archived in this conversation: 1 matched.*case 117/s);
  expect(JSON.stringify(turns.at(-1).body)).toMatch(/"type":"image","source":\{[^}]*"media_type":"image\/png"/);
});

claude.test('what a typed /compact dropped is archived, and the model is told so', async () => {
  const box = withScripts(Sandbox.create());
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] } });
  await box.install('compact');
  await claude.run(box, [bash('./passing')]);
  await claude.run(box, [{ text: '<summary>Summary.</summary>' }], { args: ['--continue'], prompt: '/compact' });
  const search = { tool: 'mcp__toolkit__expand', input: { query: 'case 117' } };
  const { turns, results } = await claude.run(box, [onceConnected(box, search)], { args: ['--continue'] });
  expect([timesIn(turns[0], 'case 117'), timesIn(turns[0], 'before the summary is archived')]).toEqual([0, 1]);
  expect(results.at(-1).text).toMatch(/in this conversation: 1 matched.*case 117/s);
});
