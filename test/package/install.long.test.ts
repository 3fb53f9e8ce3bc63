import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { landedSubjects, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { NPM_12, programsOf } from '../support/npm.ts';
import { PACKAGE, Scratch } from '../support/scratch.ts';

// npm needs the real environment to reach its registry, less the variables that `npm test` itself set.
const ownVariable = /^npm_(package|lifecycle|command|config_(local_prefix|prefix|global_prefix))/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ownVariable.test(name)));
const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** What a clone of the working tree would hold: no node_modules and no dist. */
function freshClone() {
  const clone = new Scratch('roundfix');
  const list = `git -c safe.directory='*' ls-files -z --cached --others --exclude-standard | grep -zv '^node_modules'`;
  clone.sh(`(cd "${PACKAGE}" && ${list} | tar --null -T - -cf -) | tar -xf -; git init -q`);
  return clone.commit('Copy the working tree');
}

const IMPLEMENT = '../prefix/bin/roundfix implement --spec demo --agent scripted';
const INSTALLED = '../prefix/lib/node_modules/roundfix';
const SOURCES = ['a.js', 'a.ts', 'a.tsx', 'a.py', 'a.go', 'a.rs', 'A.java', 'a.rb', 'a.php', 'a.c', 'A.cs', 'a.sh'];

function expectToRunASpec(...installArgs) {
  const agent = `${WRITES_ITS_FILE}; for file in ${SOURCES.join(' ')}; do echo 'total = 1;' > "$file"; done`;
  const project = projectWith({ a: {} }, { agent });
  npm(project.outside, 'install', '--global', '--prefix', join(project.outside, 'prefix'), ...installArgs);
  expect(project.sh('../prefix/bin/roundfix --version')).toMatch(/^roundfix \d/);
  expect(project.exists(`${INSTALLED}/node_modules`)).toBe(false);
  expect(readdirSync(project.path(`${INSTALLED}/dist/grammars`))).toEqual(readdirSync(join(PACKAGE, 'dist/grammars')));

  // The Task's sources are parsed, and with the package's own grammars: without them, nothing lands.
  project.sh(`mv ${INSTALLED}/dist/grammars ../grammars`);
  expect(project.sh(`${IMPLEMENT} 2>&1 || true`)).toContain('.wasm');
  project.sh(`mv ../grammars ${INSTALLED}/dist/grammars`);
  expect(project.sh(IMPLEMENT)).toContain('Clean: all 1 Task(s)');
  expect(landedSubjects(project)).toEqual(['feat: build a']);
}

let clone = null;
beforeAll(() => {
  clone = freshClone();
  env.PATH = `${programsOf(NPM_12)}:${env.PATH}`;
});

test('on npm 12, the git URL installs a binary that runs a Spec', () => {
  expectToRunASpec('--install-links', '--allow-git=all', `git+file://${clone.dir}`);
});

test('`npm run demo` works alone on a fresh clone', () => {
  env.TMPDIR = clone.outside;
  expect(npm(clone.dir, 'run', 'demo')).toContain('Clean: all 3 Task(s) completed.');
  expect(clone.git('status', '--short')).toBe('');
});

test('the packed tarball installs a binary that runs a Spec, with no script and no registry', () => {
  const tarball = npm(clone.dir, 'pack', '--silent', '--pack-destination', clone.outside).split('\n').at(-1);
  expectToRunASpec('--ignore-scripts', '--offline', join(clone.outside, tarball));
});
