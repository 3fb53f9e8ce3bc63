// `npm run bench [word...]` measures the rows whose names hold one of the words, or all of them.
// The rows share the tests' scratch repositories and GitHub server, which are TypeScript, so they are bundled first.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outdir = here('../dist/bench');
const entryPoints = [here('main.ts')];
await build({
  entryPoints,
  outdir,
  bundle: true,
  splitting: true,
  outExtension: { '.js': '.mjs' },
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
try {
  await import(`${outdir}/main.mjs`);
} finally {
  rmSync(outdir, { recursive: true });
}
