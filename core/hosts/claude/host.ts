import type { Host } from '../host.ts';

export const claude: Host = {
  title: 'Claude Code',
  hook: async () => (await import('./hook.ts')).adapter,
  setup: async () => (await import('./setup.ts')).setup,
};
