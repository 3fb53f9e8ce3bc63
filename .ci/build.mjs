// Bundles the CLI into dist/, first installing the build's own dependencies where they are missing,
// so that `npm test`, `npm run demo` and an install from a git URL each work on a fresh clone.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { findSource, SOURCE_FILE } from './source.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--loglevel=error'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}
const { build } = await import('esbuild');

// gray-matter only splits frontmatter for us, so its own YAML engine need never load.
const withoutJsYaml = {
  name: 'without-js-yaml',
  setup(bundler) {
    const contents = 'exports.safeLoad = exports.safeDump = () => { throw new Error("js-yaml is not bundled") }';
    bundler.onLoad({ filter: /node_modules\/js-yaml\/index\.js$/ }, () => ({ contents }));
  },
};

/**
 * What is bundled apart, and loaded only when it is needed: the program, the hook that runs after every move of an
 * agent, and the large libraries. Two parts share no module, so a file of ours is one only if it needs no such state.
 */
const PARTS = {
  main: './src/cli/main.ts',
  quick: './src/cli/quick-main.ts',
  hook: './src/cli/agents/answer-hook.ts',
  'stop-hook': './src/workflows/verify/stop-hook.ts',
  acp: '@agentclientprotocol/sdk',
  prompts: '@clack/prompts',
  'secret-rules': '@secretlint/secretlint-rule-preset-recommend',
  'isomorphic-git': 'isomorphic-git',
  undici: 'undici',
  'tree-sitter': 'web-tree-sitter',
};

/** Turns each import of a package that is a part, and each `import()` of a file that is, into a call of the loader. */
const loadingParts = (loader) => ({
  name: 'loading-parts',
  setup(bundler) {
    bundler.onResolve({ filter: /^loader$/ }, () => ({ path: loader, external: true }));
    const endings = Object.values(PARTS).map((name) => `${basename(name)}$`);
    bundler.onResolve({ filter: new RegExp(endings.join('|')) }, ({ path, kind, resolveDir }) => {
      const name = kind === 'dynamic-import' && path[0] === '.' ? `./${relative('.', join(resolveDir, path))}` : path;
      const part = kind !== 'entry-point' && Object.keys(PARTS).find((key) => PARTS[key] === name);
      return part ? { path: part, namespace: 'part' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'part' }, ({ path }) => ({
      contents: `module.exports = require('loader').load('${path}')`,
    }));
  },
});

/** As CommonJS, since Node's ES module loader would add a quarter to every start. */
function bundle(entryPoints, outdir, loader, wrapping) {
  return build({
    entryPoints,
    outdir,
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    minify: true,
    supported: { 'dynamic-import': false },
    // Bundled libraries pass the second only to createRequire, which takes a path too.
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
    // Its ES module declares a `require` of its own, which would hide the one that a part is given.
    alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs' },
    plugins: [withoutJsYaml, loadingParts(loader)],
    logLevel: 'warning',
    ...wrapping,
  });
}

/** V8 compiles a function when it is first called, unless it is told otherwise. It takes no bytecode made under other flags. */
function writeBytecode() {
  const { bytecodeOf, compile } = createRequire(import.meta.url)('../dist/load.js');
  for (const part of Object.keys(PARTS)) {
    const file = `dist/parts/${part}.js`;
    if (part !== 'quick') setFlagsFromString('--no-lazy');
    const script = compile(file);
    setFlagsFromString('--lazy');
    writeFileSync(bytecodeOf(file), script.createCachedData());
  }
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
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
await Promise.all([
  bundle(['src/cli/roundfix.ts', 'src/cli/reaper.ts', 'src/cli/copier.ts', 'src/cli/load.ts'], 'dist', './load.js'),
  bundle(PARTS, 'dist/parts', '../load.js', {
    banner: { js: '(function (module, exports, require, __filename, __dirname) {"use strict";' },
    footer: { js: '})' },
  }),
  copyGrammars(),
]);
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
writeFileSync(SOURCE_FILE, JSON.stringify(source));
writeBytecode();
