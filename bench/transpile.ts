// Lets benchmarks import the product's source: the pinned Node strips types, but does not know `using`.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { transformSync } from 'esbuild';

registerHooks({
  load(url, context, nextLoad) {
    if (!url.endsWith('.ts')) return nextLoad(url, context);
    const { code } = transformSync(readFileSync(new URL(url), 'utf8'), { loader: 'ts', target: 'node22' });
    return { format: 'module', source: code, shortCircuit: true };
  },
});
