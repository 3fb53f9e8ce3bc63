import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { landedSubjects, projectWith } from '../support/implementing.ts';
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

function expectToRunASpec(...installArgs) {
  const project = projectWith({ a: {} });
  npm(project.outside, 'install', '--global', '--prefix', join(project.outside, 'prefix'), ...installArgs);
  expect(project.sh('../prefix/bin/roundfix --version')).toMatch(/^roundfix \d/);
  expect(project.sh('../prefix/bin/roundfix implement --spec demo --agent scripted')).toContain('Clean: all 1 Task(s)');
  expect(landedSubjects(project)).toEqual(['feat: build a']);
}

let clone = null;
beforeAll(() => {
  clone = freshClone();
});

test('the git URL installs a binary that runs a Spec', () => {
  expectToRunASpec('--install-links', `git+file://${clone.dir}`);
});

test('`npm run demo` works alone on a fresh clone', () => {
  env.TMPDIR = clone.outside;
  expect(npm(clone.dir, 'run', 'demo')).toContain('Clean: all 3 Task(s) completed.');
  expect(clone.git('status', '--short')).toBe('');
});

test('the packed tarball installs a binary that runs a Spec', () => {
  const tarball = npm(clone.dir, 'pack', '--silent', '--pack-destination', clone.outside).split('\n').at(-1);
  expectToRunASpec(join(clone.outside, tarball));
});
