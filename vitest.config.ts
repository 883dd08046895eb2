import { defineConfig } from 'vitest/config';

export default defineConfig({
  oxc: { target: 'node22' },
  test: {
    include: [process.env.TEST_PACKAGED ? 'tests/packaged/*.packaged.ts' : 'tests/**/*.test.ts'],
    setupFiles: ['tests/harness/guard.ts', 'tests/fuzz/seed.ts'],
    // Generous, since they only have to end a hang. No test asserts on speed.
    testTimeout: process.env.TEST_PACKAGED ? 600_000 : 180_000,
    hookTimeout: 300_000,
    maxWorkers: '100%',
  },
});
