import { defineConfig } from 'vitest/config';

const project = (name, include, exclude = []) => ({ extends: true, test: { name, include, exclude } });

export default defineConfig({
  test: {
    globalSetup: 'test/support/scratch-root.ts',
    // A bound on hangs, not a measure of speed: these tests wait on real processes.
    testTimeout: 300_000,
    hookTimeout: 900_000,
    maxWorkers: '100%',
    isolate: false,
    server: { deps: { inline: ['clipanion'] } },
    projects: [
      project('quick', ['test/**/*.test.ts'], ['**/*.long.test.ts', '**/*.agents.test.ts', '**/node_modules/**']),
      project('long', ['test/**/*.long.test.ts'], ['**/node_modules/**']),
      project('agents', ['test/**/*.agents.test.ts'], ['**/node_modules/**']),
    ],
  },
});
