// Bundles the CLI into dist/, first installing the build's own dependencies where they are missing,
// so that `npm test`, `npm run demo` and an install from a git URL each work on a fresh clone.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findSource, SOURCE_FILE } from './source.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--loglevel=error'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}
const { build, transform } = await import('esbuild');

// gray-matter only splits frontmatter for us, so its own YAML engine need never load.
const withoutJsYaml = {
  name: 'without-js-yaml',
  setup(bundler) {
    const contents = 'exports.safeLoad = exports.safeDump = () => { throw new Error("js-yaml is not bundled") }';
    bundler.onLoad({ filter: /node_modules\/js-yaml\/index\.js$/ }, () => ({ contents }));
  },
};

/** Node's ES module loader would add a quarter to every start, but esbuild splits only ES modules into chunks. */
async function writeAsCommonJs({ path, text }) {
  const { code } = await transform(text, {
    format: 'cjs',
    target: 'node20',
    platform: 'node',
    minify: true,
    supported: { 'dynamic-import': false },
    // Bundled libraries pass the second only to createRequire, which takes a path too.
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
    logLevel: 'warning',
  });
  const strict = code.replace(/^(#!.*\n)?/, '$1"use strict";');
  writeFileSync(path, strict, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}

/** Copies the parser, and each grammar that a toolchain names. */
async function copyGrammars() {
  const bundled = await build({
    entryPoints: ['src/toolchains/toolchains.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    write: false,
  });
  const { TOOLCHAINS } = await import(`data:text/javascript,${encodeURIComponent(bundled.outputFiles[0].text)}`);
  const grammars = TOOLCHAINS.flatMap(({ syntax }) => Object.keys(syntax?.grammars ?? {}));
  mkdirSync('dist/grammars');
  copyFileSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/grammars/web-tree-sitter.wasm');
  for (const name of grammars.map((grammar) => `tree-sitter-${grammar}.wasm`)) {
    copyFileSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${name}`, `dist/grammars/${name}`);
  }
}

const source = findSource();
const { outputFiles } = await build({
  entryPoints: { roundfix: 'src/cli/roundfix.ts', reaper: 'src/cli/reaper.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Its ES module declares a `require` of its own, which would hide the one that the chunks load with.
  alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs' },
  plugins: [withoutJsYaml],
  write: false,
  logLevel: 'warning',
});
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist/chunks', { recursive: true });
await Promise.all([...outputFiles.map(writeAsCommonJs), copyGrammars()]);
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
writeFileSync(SOURCE_FILE, JSON.stringify(source));
