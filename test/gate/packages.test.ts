import { describe, expect, it } from 'vitest';
import { byItem, implement, projectWith } from '../support/implementing.ts';
import { repair } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';

const suite = (title, expression) =>
  `require('node:test')('${title}', () => require('node:assert').ok(${expression}));\n`;
const nodePackage = (folder, test = 'node --test') => ({
  [`${folder}/package.json`]: JSON.stringify({ scripts: { test } }),
  [`${folder}/price.js`]: 'exports.price = 5;\n',
  [`${folder}/price.test.js`]: suite(`prices ${folder}`, "require('./price').price === 5"),
});
const PYTHON = {
  '.gitignore': '__pycache__/\n',
  'api/setup.cfg': '',
  'api/stock.py': 'COUNT = 3\n',
  'api/test_stock.py':
    'import unittest, stock\nclass Stock(unittest.TestCase):\n    def test_counts(self):\n        self.assertEqual(stock.COUNT, 3)\n',
};
const ONE_AT_A_TIME = { worktree: { concurrency: 1 } };
const doing = (scripts) => `${byItem(scripts)}\ntouch "web/$ROUNDFIX_WORK_ITEM.txt"`;
const task = (id) => ({ verify: `test -f web/${id}.txt` });
const labelsOf = (project) =>
  project.git('log', '--reverse', '--format=%(trailers:key=Roundfix-Verdict,valueonly)').split(/\s+/).filter(Boolean);

describe('a repository of several packages', () => {
  it('is judged by the check of each package that a change may break', async () => {
    const project = projectWith(
      { page: task('page'), stock: task('stock') },
      {
        files: { ...PYTHON, ...nodePackage('web') },
        agent: doing({ page: ':', stock: 'echo "COUNT = 40" > api/stock.py' }),
        config: ONE_AT_A_TIME,
      },
    );
    const { code, stdout } = await implement(project);
    expect(code).toBe(1);
    expect(stdout).toContain('`cd api && python3 -m unittest` exited 1');
    expect(project.read('api/stock.py')).toBe('COUNT = 3\n');
    expect(project.exists('web/page.txt')).toBe(true);
  });

  it('runs only the named checks whose paths changed, and tells them what the change is to', async () => {
    const noting = (name) =>
      `echo ${name} $(git diff --name-only "$ROUNDFIX_BASE" -- web api) >> "$SCRATCH/ran" # a note`;
    const checks = [
      { run: noting('web'), paths: ['web', '!**/*.md'] },
      { run: noting('api'), paths: ['api/**'] },
      { run: noting('all') },
    ];
    const project = projectWith(
      { page: task('page'), notes: { verify: 'test -f web/notes.md' } },
      {
        files: { 'web/index.html': '', 'api/schema.sql': '' },
        agent: byItem({ page: 'touch web/page.txt', notes: 'touch web/notes.md' }),
        config: { ...ONE_AT_A_TIME, verification: { checks } },
      },
    );
    expect((await implement(project)).code).toBe(0);
    expect(project.notes('ran')).toEqual([
      'web',
      'api',
      'all',
      'web web/page.txt',
      'all web/page.txt',
      'all web/notes.md',
    ]);
  });

  it('goes on without a package whose runner is missing, and doubts only the work on it', async () => {
    const project = projectWith(
      { page: task('page'), till: task('till') },
      {
        files: { ...nodePackage('web'), ...nodePackage('till', 'not-installed') },
        agent: doing({ page: ':', till: 'echo "exports.price = 6;" > till/price.js' }),
        config: ONE_AT_A_TIME,
      },
    );
    const { code, stdout, stderr } = await implement(project);
    expect(code).toBe(0);
    expect(stderr).toContain('`cd till && npm test` does not get to its tests');
    expect(stdout).toContain('no check ran the tests beside till/price.js, such as till/price.test.js');
    expect(labelsOf(project)).toEqual(['VERIFIED', 'UNVERIFIED']);
  });

  it.each([
    ['a program that it builds', 'cp /bin/true $(DEMO) && $(DEMO) $(wildcard *.txt) && rm $(DEMO)', 2],
    ['a demo', 'python3 demo.py', 2],
    ['a script that starts the tests', 'python3 all.py', 0],
  ])('runs a suite beside `make test` only if that may miss it: %s', async (_, recipe, expected) => {
    const files = {
      ...Object.fromEntries(Object.entries(PYTHON).map(([path, text]) => [path.replace('api/', ''), text])),
      'stock.py': 'COUNT = 0\n',
      'demo.py': 'import stock\n',
      'all.py': 'import test_stock\n',
      Makefile: `NAME = demo\nDEMO = ./$(NAME)_test\ntest:\n\t${recipe}\n`,
    };
    const { code, stderr } = await implement(projectWith({ page: {} }, { files }));
    expect([code, stderr.includes('`python3 -m unittest` exited 1')]).toEqual([expected, expected === 2]);
  });

  it('does not take a demo for the suite whose runner is missing', async () => {
    const files = {
      Makefile: 'test:\n\tcp /bin/true demo_test && ./demo_test && rm demo_test\n',
      'CMakeLists.txt': 'project(a)\nenable_testing()\n',
      'sum.c': 'int sum;\n',
      'tests/sum_test.c': 'void test_sum(void) { assert(sum == 0); }\n',
    };
    const project = projectWith({ page: {} }, { files, agent: 'touch page.txt; echo "int sum = 1;" > sum.c' });
    project.write({ '../bin/cmake': 'exit 127\n' }).sh('chmod +x ../bin/cmake');
    expect((await implement(project)).stdout).toContain('no check ran the tests beside sum.c');
    expect(labelsOf(project)).toEqual(['UNVERIFIED']);
  });

  it.each([
    ['runs each language there', 'true', 'COUNT = 0\n'],
    ['leaves out a further check that cannot run', 'grep -q 3 stock.py', 'COUNT = 0\n', 'not-installed'],
  ])('from a subfolder, repair %s', async (_, recipe, stock, script = 'node --test') => {
    const files = { ...PYTHON, ...nodePackage('api/web', script), 'api/stock.py': stock };
    const project = repository({ ...files, 'api/Makefile': `test:\n\t${recipe}\n` });
    project.agent('echo "COUNT = 3" > "$(git rev-parse --show-toplevel)/api/stock.py"');
    expect(await repair(project, 'api', '--agent', 'scripted')).toMatchObject({ code: 0, outcome: 'held' });
  });

  it('does not call a red package repaired by a change to another', async () => {
    const project = repository({ ...PYTHON, ...nodePackage('web'), 'api/stock.py': 'COUNT = 0\n' });
    project.agent('echo "exports.more = 1;" >> web/price.js');
    expect(await repair(project, '--agent', 'scripted')).toMatchObject({ code: 2, reason: 'still-red' });
  });

  it('does not complete a Task that is to make every package green by a change to another', async () => {
    const verify = '(cd api && python3 -m unittest) && (cd web && npm test)';
    const files = { ...PYTHON, ...nodePackage('web'), 'api/stock.py': 'COUNT = 0\n' };
    const project = projectWith({ page: { verify } }, { files, agent: 'touch web/page.txt' });
    expect((await implement(project, '--allow-red')).code).toBe(1);
  });

  it('is refused where the tests of one package fail', async () => {
    const files = { ...PYTHON, ...nodePackage('web'), 'api/stock.py': 'COUNT = 0\n' };
    const { code, stderr } = await implement(projectWith({ page: {} }, { files }));
    expect(code).toBe(2);
    expect(stderr).toContain('not green on entry: `cd api && python3 -m unittest` exited 1');
  });

  it.each([
    ['cd web && node --test', 'UNVERIFIED'],
    ['(cd web && node --test) && (cd api && python3 -m unittest)', 'VERIFIED'],
    ['node all.js', 'VERIFIED'],
  ])('with the check %s, calls a change to the other package %s', async (verification, label) => {
    const all = "require('child_process').execSync('python3 -m unittest -v', { cwd: 'api', stdio: 'inherit' });\n";
    const project = projectWith(
      { limit: { verify: 'grep -q LIMIT api/stock.py' } },
      {
        files: { ...PYTHON, ...nodePackage('web'), 'all.js': all },
        agent: 'echo "LIMIT = 9" >> api/stock.py',
        config: { defaults: { verification } },
      },
    );
    await implement(project);
    expect(labelsOf(project)).toEqual([label]);
  });
});
