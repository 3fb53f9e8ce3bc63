import type { BuildTool } from './build-tool.ts';

/** Its cache goes by the hash of each task's inputs, and puts the outputs back itself. */
export const turbo: BuildTool = {
  name: 'turbo',
  manifests: /^turbo\.jsonc?$/,
  perCheck: true,
  find: (_, untracked) => (untracked.includes('.turbo') ? [['.turbo']] : []),
  distrusted: () => [],
  adopts: (path) => !/^(daemon|cookies|runs)$/.test(path),
};
