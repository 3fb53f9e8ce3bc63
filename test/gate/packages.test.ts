import { describe, expect, it } from 'vitest';
import { byItem, implement, projectWith } from '../support/implementing.ts';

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
