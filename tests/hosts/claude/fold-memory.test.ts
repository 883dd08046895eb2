import { expect } from 'vitest';
import { claude } from './claude.ts';
import { foldingBox, foldsIn, openSession, reads, sent, strictModel } from './folding.ts';

claude.test('a checkpoint follows a summary and not a fold, and has each request once', async () => {
  const box = await foldingBox({}, 'memory');
  const model = await strictModel([{ text: 'Noted.' }, ...reads(5)]);
  const session = openSession(box, model);
  await session.say('Use tabs here.');
  await session.say('Read the files.');
  expect([foldsIn(box), sent(model.turns.at(-1)).includes('Checkpoint recalled')]).toEqual([['ceiling'], false]);

  await session.say('/compact');
  await session.say('Go on.');
  await session.end();
  const [, checkpoint] = sent(model.turns.at(-1)).split('Checkpoint recalled');
  expect(checkpoint.match(/Use tabs here|Read the files/g)).toEqual(['Read the files', 'Use tabs here']);
});
