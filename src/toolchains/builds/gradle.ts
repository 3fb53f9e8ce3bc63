import type { BuildTool } from './build-tool.ts';

const RENEWED = ['libs', 'install', 'distributions', 'outputs', 'test-results', 'reports'];

/** Gradle goes by content. Without its results, a test task runs again instead of being up to date. */
export const gradle: BuildTool = {
  name: 'Gradle',
  manifests: /^(build|settings)\.gradle(\.kts)?$/,
  find: (_, untracked) => untracked.filter((name) => name === 'build' || name === '.gradle').map((name) => [name]),
  distrusted: ({ paths }) => (paths.includes('build') ? RENEWED.map((name) => `build/${name}`) : []),
};
