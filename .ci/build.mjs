// Bundles the CLI into dist/, first installing the build's own dependencies where they are missing,
// so that `npm test`, `npm run demo` and an install from a git URL each work on a fresh clone.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findSource, SOURCE_FILE } from './source.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--loglevel=error'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}

const { build } = await import('esbuild');
const source = findSource();
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { roundfix: 'src/cli/roundfix.ts', reaper: 'src/cli/reaper.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: { js: 'import{createRequire as __r}from"node:module";const require=__r(import.meta.url);' },
  logLevel: 'warning',
});
chmodSync('dist/roundfix.js', 0o755);
writeFileSync(SOURCE_FILE, JSON.stringify(source));
