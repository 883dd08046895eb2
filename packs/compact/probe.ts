import { writeSettings } from '../../core/config/write.ts';
import { ToolkitError } from '../../core/errors.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { byteLength, grouped } from '../../core/kernel/text.ts';
import type { Proof } from '../../core/session/pack-health.ts';
import { type Driver, type PackProbe, proveExpand, type SampleTask } from '../../core/session/probe.ts';
import { holdoutShare } from './settings.ts';

const PARTS = 12;

const TASK: SampleTask = {
  prompt: 'Find out why the sample total is wrong.',
  commands: Array.from({ length: PARTS }, (_, part) => ({
    command: `cat part-${part}.txt`,
    output: Array.from({ length: 200 }, (_, line) => `part ${part}, line ${line}: nothing of note`).join('\n'),
  })),
  answer: 'The sample total counts the first part twice.',
};

export const probe: PackProbe = {
  async prove(context) {
    // The sample must not be drawn for the holdout.
    writeSettings(context.scratch.configFile, { [holdoutShare.key]: 0 });
    await using driver = await context.drive();
    if (driver.summarise) return await proveArchive(await driver.summarise(TASK), driver);
    if (!driver.fold) return await proveExpand(context);
    const folded = await driver.fold(TASK);
    const id = folded && noticeIdIn(folded);
    if (!id) throw new ToolkitError('a sample conversation was not folded');
    const lost = [TASK.prompt, TASK.answer].find((text) => !folded.includes(text));
    if (lost) throw new ToolkitError(`the folded sample lost "${lost}"`);
    // A stretch of the conversation names each long result by an id of its own.
    const resultId = noticeIdIn(await driver.callTool('expand', { id }));
    const result = resultId && (await driver.callTool('expand', { id: resultId }));
    if (result !== TASK.commands[0]?.output) throw new ToolkitError('expand did not return a result that was folded');
    const before = byteLength([TASK.prompt, ...TASK.commands.map(({ output }) => output), TASK.answer].join('\n'));
    const sizes = `${grouped(before)} to ${grouped(byteLength(folded))} bytes`;
    return {
      summary: `a sample conversation was folded from ${sizes}, and expand returned its first result byte for byte`,
    };
  },
  mod: { loses: 'nothing is folded', folds: true },
};

/** `told` is what the model would be given after the host's summary. */
async function proveArchive(told: string, driver: Driver): Promise<Proof> {
  if (!noticeIdIn(told)) throw new ToolkitError('a sample conversation was not archived after its summary');
  const query = 'part 3, line 150';
  if (!(await driver.callTool('expand', { query })).includes(query))
    throw new ToolkitError('expand did not find a line that the summary dropped');
  return {
    summary:
      'this host lets nobody edit its history, so nothing is folded or saved here. After a sample summary, expand found a line that it had dropped',
  };
}
