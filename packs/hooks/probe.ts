import { cpSync, existsSync, readFileSync } from 'node:fs';
import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import { installedFile } from '../../core/installation/pack-files.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { byteLength, grouped } from '../../core/kernel/text.ts';
import type { PackProbe } from '../../core/session/probe.ts';

/** A sample of shell output that must come back shorter, with `keeps` in it, and expand to the original. */
const SampleSchema = v.object({ command: v.string(), sample: v.string(), keeps: v.array(v.string()) });

export const probe: PackProbe = {
  shortens: true,
  mod: { loses: 'failed commands and results in subagents stay whole' },
  async prove({ home, scratch, manifest, drive }) {
    const { command, sample, keeps } = v.parse(SampleSchema, manifest.probe);
    // The user's rules and modes are part of the path.
    const own = home.folder('packs', 'hooks');
    if (existsSync(own)) cpSync(own, scratch.folder('packs', 'hooks'), { recursive: true });
    const before = readFileSync(installedFile(home, 'hooks', sample), 'utf8');
    await using driver = await drive();
    const after = await driver.runShell(command, before);
    const id = noticeIdIn(after);
    if (!id || after.length >= before.length) throw new ToolkitError('the hook let the sample through unshortened');
    const lost = keeps.find((text) => !after.includes(text));
    if (lost) throw new ToolkitError(`the shortened sample lost "${lost}"`);
    if ((await driver.callTool('expand', { id })) !== before)
      throw new ToolkitError('expand did not return the original');
    if (driver.failShell && !noticeIdIn(await driver.failShell(command, before)))
      throw new ToolkitError('the mod let a failed command through unshortened');
    const sizes = `${grouped(byteLength(before))} to ${grouped(byteLength(after))} bytes`;
    return { summary: `a sample went from ${sizes}, and expand returned it byte for byte`, sample: { before, after } };
  },
};
