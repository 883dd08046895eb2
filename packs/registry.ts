import type { PackLoaders } from '../core/session/pack.ts';

/** The packs whose code is compiled in. Each has a folder of the same name, with its `plugin.json`. */
export const packLoaders: PackLoaders = {
  hooks: async () => (await import('./hooks/index.ts')).pack,
  compact: async () => (await import('./compact/index.ts')).pack,
  memory: async () => (await import('./memory/index.ts')).pack,
  graph: async () => (await import('./graph/index.ts')).pack,
  proxy: async () => (await import('./proxy/index.ts')).pack,
};
