import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PackSession } from '../../core/session/session.ts';
import { packLoaders } from '../../packs/registry.ts';
import { fileText, stage, UNBOUND } from '../proxy/agent.ts';

const HOUR = 3_600_000;
const PAYROLL = fileText('payroll');

/** A task with these commands and some reads, and then a request on a cold cache, at which all that is old goes. */
async function afterTask({ provider }, agent, commands) {
  for (const command of commands) await agent.turn({ name: 'Bash', input: { command }, content: PAYROLL });
  await agent.task(10);
  provider.now += HOUR;
  const { blocks } = await agent.turn();
  return blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => content);
}

function archivedBy({ rig }) {
  const { db } = rig.server.resources.sessionIn(rig.project).context.store();
  return db.prepare('SELECT subject FROM original_owners').pluck().all();
}

describe('in a history that may be edited', () => {
  const [model, binds] = [UNBOUND, false];

  test('excluded calls stay whole and out of the archive, and the rest is archived', async () => {
    const staged = await stage({ binds, config: 'hooks.filter.exclude = ["psql"]' });
    const commands = ['psql hr', 'TOOLKIT_RAW=1 ./pay', `echo ${'x'.repeat(3000)}; psql hr`];
    const results = await afterTask(staged, staged.agent(model), commands);
    expect(results.slice(0, 3)).toEqual([PAYROLL, PAYROLL, PAYROLL]);
    expect(results[3].length).toBeLessThan(200);
    expect(archivedBy(staged).filter((subject) => !subject.startsWith('/src/'))).toEqual([]);
    expect([staged.provider.rejected, staged.rig.logged]).toEqual([[], []]);
  });

  test.each(['proxy.enabled = false', 'hooks.filter.enabled = false', 'hooks.filter.exclude = "psql"'])(
    'nothing is archived where the project has %s',
    async (text) => {
      const staged = await stage({ binds });
      writeFileSync(join(staged.rig.project, '.toolkit.toml'), text);
      expect((await afterTask(staged, staged.agent(model), ['psql hr']))[0]).toBe(PAYROLL);
      expect(archivedBy(staged)).toEqual([]);
    },
  );
});

test("TOOLKIT_RAW in one session's environment holds in the daemon, for that session alone", async () => {
  const staged = await stage({ binds: false });
  const [raw, other] = [staged.agent(UNBOUND), staged.agent(UNBOUND)];
  const { home, project } = staged.rig;
  const hook = new PackSession(home, project, packLoaders, { TOOLKIT_RAW: '1' });
  const event = { type: 'session-start', source: 'startup', origin: { host: 'claude', session: raw.session, project } };
  await hook.dispatch(event, 'claude', () => false);
  expect((await afterTask(staged, raw, ['psql hr']))[0]).toBe(PAYROLL);
  expect(archivedBy(staged)).toEqual([]);
  await afterTask(staged, other, ['psql hr']);
  expect(archivedBy(staged)).toContain('psql hr');
});
