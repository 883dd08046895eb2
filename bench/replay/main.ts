// `replay CORPUS`: how long the shipped packs take to replay, what they save, and the cache model's own error.
import { resolve } from 'node:path';
import { builtRelease } from '../../tests/harness/release.ts';
import { Sandbox } from '../../tests/harness/sandbox.ts';
import { report } from '../figures.ts';
import { measured } from '../usage.ts';

const paths = process.argv.slice(2).flatMap((path) => ['--path', resolve(path)]);
if (paths.length === 0) throw new Error('Usage: npm run bench -- replay CORPUS');
const box = Sandbox.create({ keep: true });
try {
  const { output, cpu, wall, megabytes } = await measured(box, (await builtRelease()).binary, [
    'replay',
    ...paths,
    '--json',
  ]);
  report('requests', output.billed.requests, '', { atLeast: 1 });
  report('wall time', wall, 's', { atMost: 30 });
  report('CPU', cpu, 's');
  report('memory', megabytes, 'MB');
  report('error of the cache model', 100 * Math.abs(output.modelCheck.error), '%', { atMost: 3 });
  for (const { name, costShare, net } of [...output.packs, { ...output.saved, name: 'together' }]) {
    report(`${name}: net saving`, 100 * net.costShare, '%');
    report(`${name}: with nothing read again`, 100 * costShare, '%');
  }
} finally {
  box.dispose();
}
