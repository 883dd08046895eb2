// A fold in the real host's interactive screen.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { program, testNeeding } from '../../harness/needs.ts';
import { openTerminal } from '../../tui/terminal.ts';
import { timesIn } from '../project.ts';
import { claude } from './claude.ts';
import { foldingBox, foldsIn, isFolded, MODULES, reads, strictModel } from './folding.ts';
import { claudeLaunch } from './launch.ts';

testNeeding(claude.unmet, program('tmux'))('one line tells of a fold, which holds across a rewind', async () => {
  const box = await foldingBox();
  const model = await strictModel([
    ...reads(5),
    ...['First', 'Second', 'Third'].map((nth) => ({ text: `${nth} answer.` })),
  ]);
  const { file, env } = claudeLaunch(MODULES, model.url);
  box.editJson('.claude.json', (state) =>
    Object.assign(state, {
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [box.project]: { hasTrustDialogAccepted: true } },
    }),
  );
  const terminal = openTerminal(box, `exec '${file}' 'Read five files.'`, { columns: 150, rows: 70, env });
  const say = async (text) => {
    terminal.press(text);
    await terminal.shows(text);
    terminal.press('Enter');
  };

  const screen = await terminal.shows('First answer.');
  expect(screen.match(/folded \d+ old call/g)).toHaveLength(1);
  expect(screen).not.toMatch(/system-reminder|not compacted|hook .*(?:skipped|failed)/);

  await say('A wrong turn.');
  await terminal.shows('Second answer.');
  await say('/rewind');
  await terminal.shows('(current)');
  terminal.press('Up', 'Enter');
  await terminal.shows('Restore conversation');
  terminal.press('Enter');
  await terminal.shows(/^(?![\s\S]*(?:Second answer|Restore conversation))/);
  terminal.press('C-u');
  await say('A better turn.');
  await terminal.shows('Third answer.');

  const last = model.turns.at(-1);
  expect([isFolded(last), timesIn(last, 'A wrong turn.'), timesIn(last, 'First answer.')]).toEqual([true, 0, 1]);
  expect([model.errors, model.summaries, foldsIn(box)]).toEqual([[], [], ['ceiling']]);
  // Whatever the host wrote here would outlast a removal.
  expect(readdirSync(join(box.home, '.claude/skills/toolkit-mod'), { recursive: true })).toHaveLength(5);
});
