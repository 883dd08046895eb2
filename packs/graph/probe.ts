import { cpSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import { installedFile } from '../../core/installation/pack-files.ts';
import type { PackProbe } from '../../core/session/probe.ts';

/** Each call must answer with `expect` in it. `proves` says what that shows. */
const CallsSchema = v.object({
  calls: v.array(v.object({ tool: v.string(), input: v.record(v.string(), v.unknown()), expect: v.string() })),
  proves: v.string(),
});

export const probe: PackProbe = {
  worksWithoutHooks: true,
  async prove({ home, scratch, manifest, drive }) {
    const { calls, proves } = v.parse(CallsSchema, manifest.probe);
    // `status` may run anywhere, so the pack's sample is made a checkout of its own.
    const project = join(scratch.root, 'sample');
    cpSync(dirname(installedFile(home, 'graph', 'data/sample/basket.py')), project, { recursive: true });
    mkdirSync(join(project, '.git'));
    // The user's rules on what an agent may read are not about the sample, so the server gets an empty home directory.
    const nobody = join(scratch.root, 'nobody');
    await using driver = await drive({ project, env: { HOME: nobody, USERPROFILE: nobody } });
    for (const { tool, input, expect } of calls) {
      if (!(await driver.callTool(tool, input)).includes(expect))
        throw new ToolkitError(`the answer of ${tool} lacks "${expect}"`);
    }
    return { summary: proves };
  },
};
