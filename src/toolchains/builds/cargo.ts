import { basename } from 'node:path';
import { type BuildTool, entriesOf } from './build-tool.ts';

/** Cargo knows what is fresh. What it copies to `target/debug` outlives its source, and costs nothing to copy again. */
export const cargo: BuildTool = {
  name: 'Cargo',
  manifests: /^Cargo\.toml$/,
  find: (_, untracked) => (untracked.includes('target') ? [['target']] : []),
  distrusted({ project }) {
    function products(folder: string, depth: number): string[] {
      const { files, folders } = entriesOf(project, folder);
      const isProfile = folders.some((inner) => basename(inner) === '.fingerprint');
      if (isProfile) return [...files, ...entriesOf(project, `${folder}/examples`).files.filter(isUnhashed)];
      return depth > 0 ? folders.flatMap((inner) => products(inner, depth - 1)) : [];
    }
    return ['target/tmp', ...products('target', 2)];
  },
  adopts: (path) => !/(^|\/)(incremental|doc|package)$/.test(path),
};

const isUnhashed = (path: string): boolean => !/-[0-9a-f]{16}\b/.test(path);
