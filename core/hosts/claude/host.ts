import type { Host } from '../host.ts';

export const claude: Host = {
  title: 'Claude Code',
  tested: { program: 'claude', version: '2.1.358' },
  hook: async () => (await import('./hook.ts')).adapter,
  setup: async () => (await import('./setup.ts')).setup,
};
