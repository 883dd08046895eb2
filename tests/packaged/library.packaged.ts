import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';
import { EXAMPLES } from '../library/examples.ts';

const { work, userNode } = JSON.parse(process.env.TEST_PACKAGED);
const installed = join(work, 'consumer', 'node_modules', 'toolkit');

test.each(Object.entries(EXAMPLES))("%s runs from the tarball, on the user's Node", async (name, printed) => {
  const { exitCode, all } = await Sandbox.create().run(userNode, [join(installed, 'examples', 'library', name)]);
  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringMatching(printed) });
});
