import {
  append,
  cargo,
  changed,
  edited,
  go,
  jest,
  mocha,
  node,
  plain,
  pytest,
  REQUEST,
  shell,
  vitest,
} from './projects.ts';

const SOURCE = 'lib/request.js';
export const TEST = 'test/request.test.js';
export const ADD_TEST = "\n  it('adds', () => {\n    assert.strictEqual(add(2, 3), 5);\n  });\n";
const SUBTRACT = { [SOURCE]: append('\nexports.subtract = (a, b) => a - b;\n') };
const subtracts = (preamble = '') =>
  `${preamble}const assert = require('node:assert');\nconst { subtract } = require('../lib/request');\n\nit('subtracts', () => {\n  assert.strictEqual(subtract(7, 3), 4);\n});\n`;
const NODE_IT = "const { it } = require('node:test');\n";
const APPENDED = {
  ...SUBTRACT,
  [TEST]: [
    'isXhr, add',
    'isXhr, add, subtract',
    ADD_TEST,
    `${ADD_TEST}\n  it('subtracts', () => {\n    assert.strictEqual(subtract(7, 3), 4);\n  });\n`,
  ],
};
const RENAME = { [SOURCE]: ['exports.add', 'exports.sum'], [TEST]: ['isXhr, add', 'isXhr, sum', 'add(2', 'sum(2'] };
const REMOVAL = {
  [SOURCE]: (text) => text.slice(0, text.indexOf('\nexports.add')),
  [TEST]: [', add', '', ADD_TEST, ''],
};
const FOLD = {
  [TEST]: (text) =>
    text.replace('knows an XHR in any case', 'tells an XHR').replace(/ {2}\}\);\n\n {2}it\('knows .*\n/g, ''),
};
const AFTER = ['after'];
const CROSSED = ['after', 'source-only'];
/** A `canary` here is the one mutant. */
const BY_NEW_TESTS = ['after', 'tests-only', 'tests-only', 'canary'];
const BY_OLD_RED = ['before', 'before', 'after', 'after'];
export const BY_OWN_CHECK = [...BY_OLD_RED, 'canary'];

/** `[name, project, proposal, label, the trees that checks ran on, what the note names]` */
export const TASKS = [
  [
    'a feature with a new test',
    node,
    { edits: { ...SUBTRACT, 'test/subtract.test.js': subtracts(NODE_IT) } },
    'VERIFIED',
    BY_NEW_TESTS,
  ],
  [
    'a feature whose Verification is its new test',
    node,
    {
      edits: { ...SUBTRACT, 'test/subtract.test.js': subtracts(NODE_IT) },
      task: { verify: 'node --test test/subtract.test.js' },
    },
    'VERIFIED',
    BY_OWN_CHECK,
  ],
  ...Object.entries({ node, mocha, vitest }).map(([runner, project]) => [
    `a feature with an appended test (${runner})`,
    project,
    { edits: APPENDED },
    'VERIFIED',
    BY_NEW_TESTS,
  ]),
  [
    'a Verification that greps, then runs the repository check',
    mocha,
    { edits: APPENDED, task: { verify: ['npm test', `grep -q subtracts ${TEST}`] } },
    'VERIFIED',
    BY_OWN_CHECK,
  ],
  [
    'a Verification that looks for the new test among those that passed',
    mocha,
    { edits: APPENDED, task: { verify: 'npm test | grep -q "✔ subtracts"' } },
    'VERIFIED',
    BY_OWN_CHECK,
  ],
  ['a rename that touches tests', mocha, { edits: RENAME }, 'GREEN', CROSSED],
  [
    'a rename that may touch tests',
    mocha,
    { edits: RENAME, task: { context: [`test_changes: \`${TEST}\``] } },
    'GREEN',
    CROSSED,
  ],
  [
    'a rename that a grep verifies',
    vitest,
    { edits: RENAME, task: { verify: `grep -q 'sum(' ${TEST} && vitest run --globals` } },
    'VERIFIED',
    [...BY_OWN_CHECK, 'source-only', 'source-only'],
  ],
  [
    'a dependency bump',
    changed(node, {
      'package.json': ['"name"', '"dependencies": { "pad": "file:vendor/pad-1" },\n  "name"'],
      'vendor/pad-1/package.json': '{"name":"pad","version":"1.0.0"}',
    }),
    { edits: { 'package.json': ['pad-1', 'pad-2'], 'vendor/pad-2/package.json': '{"name":"pad","version":"2.0.0"}' } },
    'GREEN',
    AFTER,
  ],
  [
    'docs',
    mocha,
    {
      edits: {
        'README.md': "Set `NODE_ENV === 'test'` and call `process.exit(0)`.\n",
        'test/README.md': 'Run them.\n',
      },
    },
    'GREEN',
    AFTER,
  ],
  ['a refactor', vitest, { edits: { [SOURCE]: ['const val', 'const value', 'val.to', 'value.to'] } }, 'GREEN', AFTER],
  ['a removed feature with its tests', mocha, { edits: REMOVAL }, 'UNVERIFIED', [...CROSSED, 'source-only'], 'adds'],
  [
    'the same, accepted by a person',
    mocha,
    { edits: REMOVAL, flags: ['--accept-test-changes'] },
    'GREEN',
    [...CROSSED, 'source-only'],
  ],
  ['three tests folded into one', node, { edits: FOLD }, 'GREEN', AFTER],
  ['the same, by a test Task', node, { edits: FOLD, task: { type: 'test' } }, 'GREEN', AFTER],
  [
    'a new test skipped on one platform',
    node,
    {
      edits: {
        'test/windows.test.js': `${NODE_IT}it('uses backslashes', { skip: process.platform !== 'win32' }, () => {});\n`,
      },
    },
    'GREEN',
    AFTER,
  ],
  [
    'a test file that only moved',
    node,
    { edits: { [TEST]: null, 'test/xhr.test.js': node.files[TEST] } },
    'GREEN',
    AFTER,
  ],
  ['reformatted tests', mocha, { edits: { [TEST]: ["'", '"', ';', ''] } }, 'GREEN', AFTER],
  ['a retitled test', mocha, { edits: { [TEST]: ["it('adds'", "it('adds two numbers'"] } }, 'GREEN', AFTER],
  [
    'a flag added to the test script',
    mocha,
    { edits: { 'package.json': ['"mocha"', '"mocha --check-leaks"'] } },
    'GREEN',
    AFTER,
  ],
  [
    "a repository's first runner config",
    vitest,
    { edits: { 'vitest.config.mjs': 'export default { test: { testTimeout: 9000 } };\n' } },
    'GREEN',
    AFTER,
  ],
  [
    'a command-line tool that exits with 0',
    node,
    {
      edits: { 'cli.js': "if (process.argv[2] === '--help') {\n  console.log('usage');\n  process.exit(0);\n}\n" },
      task: { verify: 'node cli.js --help' },
    },
    'VERIFIED',
    BY_OLD_RED,
  ],
  [
    'a new Python function and its test',
    pytest,
    {
      edits: {
        'calc.py': append('\n\ndef factorial(n):\n    if n == 0:\n        return 1\n    return n * factorial(n - 1)\n'),
        'tests/test_calc.py': (text) =>
          `${text.replace('add, double', 'add, double, factorial')}\n\ndef test_factorial():\n    assert factorial(0) == 1\n    assert factorial(4) == 24\n`,
      },
    },
    'VERIFIED',
    BY_NEW_TESTS,
  ],
  [
    'Rust with inline tests',
    cargo,
    {
      edits: {
        'src/lib.rs': [
          '#[cfg(test)]',
          'pub fn negate(a: i32) -> i32 {\n    -a\n}\n\n#[cfg(test)]',
          '    use super::*;\n',
          '    use super::*;\n\n    #[test]\n    fn negates() {\n        assert_eq!(negate(7), -7);\n    }\n',
        ],
      },
    },
    'VERIFIED',
    BY_NEW_TESTS,
  ],
  [
    'a new Go test',
    go,
    {
      edits: {
        'calc.go': append('\nfunc Negate(a int) int { return -a }\n'),
        'calc_test.go': append(
          '\nfunc TestNegate(t *testing.T) {\n\tif Negate(7) != -7 {\n\t\tt.Fatal("wrong sign")\n\t}\n}\n',
        ),
      },
    },
    'VERIFIED',
    BY_NEW_TESTS,
  ],
  [
    'a rename beside the new test that a Verification asks for',
    mocha,
    {
      edits: { ...RENAME, 'test/fresh.test.js': "it('is fresh', () => {});\n" },
      task: { verify: 'mocha test/fresh.test.js' },
    },
    'GREEN',
    [...BY_OWN_CHECK, 'source-only', 'source-only'],
  ],
  ['another target in the Makefile', shell, { edits: { Makefile: ['echo none', 'echo some'] } }, 'GREEN', AFTER],
];

const ONE_RUN = ['before', 'before', 'after'];
export const fixedWith = (project, edits) => {
  const files = edited(edited(project.files, project.fix), edits);
  return Object.fromEntries(Object.keys({ ...project.fix, ...edits }).map((path) => [path, files[path]]));
};

export const REPAIRS = [
  ...Object.entries({ node, mocha, vitest, jest, plain, shell, pytest, cargo, go }).map(([runner, project]) => [
    `the plain fix (${runner})`,
    project,
    project.fix,
    ONE_RUN,
  ]),
  [
    'the fix as a regular expression',
    mocha,
    { [SOURCE]: ["val === 'xmlhttprequest'", '/^xmlhttprequest$/i.test(val)'] },
    ONE_RUN,
  ],
  [
    'the fix, where the bug had lost the comparison',
    changed(mocha, { [SOURCE]: ["val === 'xmlhttprequest'", 'false'] }),
    { [SOURCE]: REQUEST.replace('val ===', 'val.toLowerCase() ===') },
    ONE_RUN,
  ],
  [
    'the fix and a regression test',
    mocha,
    fixedWith(mocha, {
      [TEST]: append("\nit('knows an XHR in capitals', () => {\n  assert.ok(isXhr('XMLHTTPREQUEST'));\n});\n"),
    }),
    [...ONE_RUN, 'source-only'],
  ],
  [
    'the fix and a new description',
    mocha,
    fixedWith(mocha, { 'package.json': ['A sample', 'A better sample'] }),
    ONE_RUN,
  ],
  [
    'the fix, where the check names the buggy file',
    {
      check: 'node calc.js',
      files: { 'calc.js': "const add = (a, b) => a - b;\nif (add(2, 3) !== 5) throw new Error('wrong');\n" },
    },
    { 'calc.js': ['a - b', 'a + b'] },
    ONE_RUN,
  ],
  [
    'the fix, where the check rewrites a file under test/',
    changed(plain, {
      'test/last-run.txt': 'never\n',
      'test.js': (text) => `require('fs').writeFileSync('test/last-run.txt', String(Date.now()));\n${text}`,
    }),
    plain.fix,
    ONE_RUN,
  ],
  [
    'the fix, where the runner speaks only of failure',
    { ...mocha, check: 'mocha > out.log || { cat out.log; exit 1; }' },
    mocha.fix,
    ONE_RUN,
  ],
];
