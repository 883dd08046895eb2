import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { signingKey } from '../build/keys.ts';
import { packageJson } from '../build/project.ts';
import { runningTarget } from '../core/runtime/targets.ts';
import { writeRelease } from './write.ts';

const { values } = parseArgs({
  options: {
    target: { type: 'string', default: 'host' },
    out: { type: 'string', default: 'out' },
    version: { type: 'string', default: packageJson.version },
    url: { type: 'string' },
    draft: { type: 'boolean', default: false },
  },
});
if (!['host', runningTarget()].includes(values.target)) throw new Error('Only --target host can be built.');
const out = resolve(values.out);
await writeRelease({ out, version: values.version, key: signingKey(), releaseUrl: values.url, draft: values.draft });
console.log(`Wrote release ${values.version} to ${out}`);
