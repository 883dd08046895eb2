// The stress tests, the fuzzers and the limits at length, with fresh seeds. `-- stress FILE...` runs some of them.
import { execa } from 'execa';
import { ROOT } from '../../build/project.ts';

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ['tests/stress', 'tests/fuzz', 'tests/limits'];
const args = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=verbose', '--testTimeout=3600000', ...chosen];
const { failed } = await execa(process.execPath, args, {
  cwd: ROOT,
  env: { TEST_LONG: '1' },
  stdio: 'inherit',
  reject: false,
});
process.exitCode = failed ? 1 : 0;
