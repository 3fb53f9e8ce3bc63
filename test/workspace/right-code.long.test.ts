import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { fingerprint, repair } from '../support/repairing.ts';
import { hasProgram, repository } from '../support/scratch.ts';

describe.skipIf(!hasProgram('python3'))('a Python project', () => {
  const code = (operator) => `def add(a, b):\n    return a ${operator} b\n`;
  const write = (operator) => `printf '${code(operator)}' > src/shop/__init__.py`;
  const filesWith = (operator) => ({
    '.gitignore': '.venv\n',
    'pyproject.toml': '[project]\nname = "shop"\n',
    'src/shop/__init__.py': code(operator),
    'tests/test_add.py':
      'import unittest\nfrom shop import add\n\nclass Sums(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n',
  });
  const UNITTEST = '-B -m unittest discover -s tests';
  const virtualenv = (folder) => `python3 -m venv --without-pip ${folder}; site=$(echo ${folder}/lib/*/site-packages)`;
  const SHIM = { '../bin/python3': '#!/bin/sh\nexec "$SCRATCH/env/bin/python" "$@"\n' };
  const EDITABLE = 'echo "$PWD/src" > $site/__editable__.shop-1.pth';

  test.each([
    ['an editable install', EDITABLE],
    ['a plain install', 'cp -r src/shop $site; mkdir $site/shop-1.0.dist-info'],
    ['a link', 'ln -s "$PWD/src/shop" $site; mkdir $site/shop-1.0.dist-info'],
  ])('is not tested through %s in an interpreter behind a shim', async (_, install) => {
    const config = { defaults: { verification: `python3 ${UNITTEST}` } };
    const project = projectWith({ a: {} }, { files: filesWith('+'), config, agent: `touch a.txt; ${write('*')}` });
    project.sh(`${virtualenv('../env')}; ${install}`);
    const { code, stdout, stderr } = await implement(project.write(SHIM));
    expect(code, stdout + stderr).toBe(1);
    expect(stderr).toContain("PYTHONPATH now leads to each workspace's own src");
    expect(project.read('../prompt-a-2')).toContain('test_add');
  });

  test('is repaired through its own virtualenv', async () => {
    const project = repository(filesWith('-')).agent(write('+'));
    project.sh(`${virtualenv('.venv')}; ${EDITABLE}
      printf '#!%s\\nimport unittest\\nunittest.main(None)\\n' "$PWD/.venv/bin/python" > .venv/bin/tests; chmod +x .venv/bin/tests`);
    const before = fingerprint(project);
    const result = await repair(project, '--agent', 'scripted', '--cmd', '.venv/bin/tests discover -s tests');
    expect(result, result.stderr).toMatchObject({ code: 0, label: 'VERIFIED' });
    expect(fingerprint(project)).toBe(before);
  });

  test('is refused a repair, before any turn, where its install cannot be moved', async () => {
    const project = repository(filesWith('-')).agent(write('+'));
    project.sh(`${virtualenv('../env')}; ${EDITABLE}`);
    const { code, stderr } = await repair(project.write(SHIM), '--agent', 'scripted', '--cmd', `python3 ${UNITTEST}`);
    expect([code, project.notes('turns')]).toEqual([3, []]);
    expect(stderr).toContain('__editable__.shop-1.pth');
  });
});

describe('a lockfile that is ahead of the install', () => {
  const NEEDS_2 = `node -e "process.exitCode = Number(require('dep') !== 2)"`;

  /** Version 1 is installed, and version 2 is locked. */
  function pulled(verification = NEEDS_2) {
    const files = { 'package.json': '{"name":"app"}', '.gitignore': 'node_modules\n', '.npmrc': 'offline=true\n' };
    const project = projectWith({ a: {} }, { files, config: { defaults: { verification } } });
    for (const version of [1, 2]) {
      project.write({
        '../package/package.json': JSON.stringify({ name: 'dep', version: `${version}.0.0` }),
        '../package/index.js': `module.exports = ${version};`,
      });
      project.sh(`tar -czf dep-${version}.tgz -C .. package`);
    }
    project.sh('npm install --no-audit ./dep-1.tgz; npm install --no-audit --package-lock-only ./dep-2.tgz');
    return project.commit('bump');
  }

  test('is installed in the workspace, and not in the checkout', async () => {
    const project = pulled();
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(stderr).toContain('dep is installed at 1.0.0, but is 2.0.0 in package-lock.json');
    expect(project.sh('node -p "require(\'dep\')"')).toBe('1');
  });

  test("is npm's where a yarn.lock lies beside it, unless Yarn has installed", async () => {
    const project = pulled().commit('both', { 'yarn.lock': '# yarn lockfile v1\n', '.roundfixrc.yml': null });
    project.commit('test', {
      'package.json': project.read('package.json').replace('{', '{"scripts":{"test":"node ."},'),
    });
    const check = async () => /^check: \w+ \((\w+) test/m.exec((await project.roundfix('doctor')).stdout)[1];
    expect(await check()).toBe('npm');
    project.write({ node_modules: null });
    expect(await check()).toBe('npm');
    project.write({ 'node_modules/.yarn-integrity': '{}' });
    expect(await check()).toBe('yarn');
  });

  test('is named where it cannot be installed', async () => {
    const project = pulled('true').write({ '../bin/npm': '#!/bin/sh\necho "no network" >&2; exit 1\n' });
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/warning: the install in your checkout is out of date.*no network/);
  });

  test('is installed once for a fresh clone, and for a repair in it', async () => {
    const project = pulled().write({ node_modules: null });
    const first = await project.roundfix('doctor', '--check');
    expect(first.stderr).toContain('nothing of package-lock.json is installed in your checkout');
    const second = await implement(project);
    expect(second.code, second.stderr).toBe(0);
    expect(second.stderr).not.toContain('npm install');
    project.agent('echo right > a.txt');
    const result = await repair(project, '--agent', 'scripted', '--cmd', `${NEEDS_2} && grep -q right a.txt`);
    expect(result, result.stderr).toMatchObject({ code: 0 });
    expect(project.exists('node_modules')).toBe(false);
  });
});
