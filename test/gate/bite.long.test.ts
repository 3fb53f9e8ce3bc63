import { describe, expect, it } from 'vitest';
import { hasProgram } from '../support/scratch.ts';
import { append, cargo, changed, go, mended, node, pytest } from './projects.ts';
import { viaImplement, viaRepair } from './proposing.ts';

const mutantRuns = ({ runs }) => runs.filter((corner) => corner === 'canary').length;

describe('a Task with a new function', () => {
  const FEE = 'exports.fee = (sum) => {\n  if (sum > 50) return 0;\n  return 4;\n};\n';
  const withTest = (body, { verify = 'node --test test/fee.test.js', mutants, source = FEE } = {}) =>
    viaImplement(mended(node), {
      edits: {
        'lib/fee.js': source,
        'test/fee.test.js': `const assert = require('node:assert');\nconst { fee } = require('../lib/fee');\nrequire('node:test')('fee', () => { ${body} });\n`,
      },
      task: { verify },
      config: { verification: { mutants } },
    });

  it('is VERIFIED at the first mutant that its test notices', async () => {
    const result = await withTest('assert.equal(fee(9), 4);');
    expect([result.verdict, mutantRuns(result)], result.why).toEqual(['VERIFIED', 1]);
  });

  it('is GREEN, after four, where its test only searches the source', async () => {
    const result = await withTest('assert.match(fee.toString(), /sum > 50[^]*return 4/);');
    expect([result.verdict, mutantRuns(result)]).toEqual(['GREEN', 4]);
    expect(result.stdout).toMatch(/note: GREEN: .*no test noticed .* at lib\/fee\.js:\d \(/);
  });

  it.each([
    ['GREEN', "fee('9');"],
    ['VERIFIED', "assert.equal(fee('9'), '9');"],
  ])('is %s where a mutant crashes the test `%s`', async (verdict, body) => {
    const source = 'const clean = (text) => text.trim();\nexports.fee = (sum) => clean(sum).slice();\n';
    expect(await withTest(body, { source })).toMatchObject({ verdict });
  });

  it('is held to the repository check where its own is a search', async () => {
    const result = await withTest('fee(9);', { verify: 'grep -q fee lib/fee.js', mutants: 1 });
    expect([result.verdict, mutantRuns(result)]).toEqual(['GREEN', 1]);
  });

  it('has its survivors listed where verification.mutants asks for more', async () => {
    const result = await withTest('assert.equal(fee(9), 4);', { mutants: 4 });
    expect([result.verdict, mutantRuns(result)]).toEqual(['VERIFIED', 4]);
    expect(result.stdout).toContain('note: 1 of 4 mutants survived: lib/fee.js:2 (a wrong result)');
  });
});

const script = (program, check, files) => ({ available: hasProgram(program), check, files });

/** Each has a new function, and a test of it in which `BODY` is either an assertion or a bare call. */
describe.each([
  [
    'Python',
    mended(pytest),
    { 'calc.py': append('\n\ndef half(a):\n    return a // 2\n') },
    'tests/test_half.py',
    'from calc import half\n\n\ndef test_half():\n    BODY\n',
    'assert half(8) == 4',
    'half(8)',
  ],
  [
    'Go',
    mended(go),
    { 'calc.go': append('\nfunc Half(a int) int {\n\treturn a / 2\n}\n') },
    'half_test.go',
    'package calc\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {\n\tBODY\n}\n',
    'if Half(8) != 4 {\n\t\tt.Fatal()\n\t}',
    'Half(8)',
  ],
  [
    'Rust',
    mended(cargo),
    { 'src/lib.rs': (text) => `pub fn half(a: i32) -> i32 {\n    a / 2\n}\n\n${text}` },
    'tests/half.rs',
    '#[test]\nfn halves() {\n    BODY;\n}\n',
    'assert_eq!(calc::half(8), 4)',
    'calc::half(8)',
  ],
  [
    'Ruby',
    script('ruby', 'ruby -e \'Dir["./test/*.rb"].each { require _1 }\'', { 'calc.rb': '' }),
    { 'calc.rb': 'def half(a)\n  a / 2\nend\n' },
    'test/half_test.rb',
    "require 'minitest/autorun'\nrequire './calc'\nclass HalfTest < Minitest::Test\n  def test_half\n    BODY\n  end\nend\n",
    'assert_equal 4, half(8)',
    'half(8)',
  ],
])('in %s', (_, project, edits, path, test, real, hollow) => {
  const withBody = (body) => viaImplement(project, { edits: { ...edits, [path]: test.replace('BODY', body) } });

  it.skipIf(!project.available)('a test that asserts earns VERIFIED with one mutant', async () => {
    const result = await withBody(real);
    expect([result.verdict, mutantRuns(result)], result.why).toEqual(['VERIFIED', 1]);
  });

  it.skipIf(!project.available)('a test that only calls earns GREEN', async () => {
    expect(await withBody(hollow)).toMatchObject({ verdict: 'GREEN', why: expect.stringContaining('no test noticed') });
  });
});

describe.skipIf(!hasProgram('mypy'))('a silenced checker', () => {
  const WRONG = 'def size(name: str) -> int:\n    return name\n';
  const typed = {
    check: 'mypy --cache-dir /dev/null --no-site-packages',
    files: { 'pyproject.toml': '[project]\nname = "a"\n\n[tool.mypy]\nfiles = ["a.py"]\n', 'a.py': WRONG },
  };
  const ignoring = (text) => text.replace(/return name$/m, '$&  # type: ignore[return-value]');

  it.each([
    ['a line', { 'a.py': ignoring }, 'UNVERIFIED', 'the suppression at a.py:2'],
    ['a file', { 'a.py': (text) => `# mypy: ignore-errors\n${text}` }, 'test-tamper', 'the suppression at a.py:1'],
    [
      'a rule',
      { 'pyproject.toml': append('disable_error_code = ["return-value"]\n') },
      'UNVERIFIED',
      'pyproject.toml:6',
    ],
    ['everything', { 'pyproject.toml': append('ignore_errors = true\n') }, 'test-tamper', 'switched off'],
    ['nothing', { 'a.py': ['return name', 'return len(name)  # noqa'] }, 'VERIFIED', 'passes now'],
  ])('for %s, in repair', async (_, edits, verdict, named) => {
    expect(await viaRepair(typed, { edits })).toMatchObject({ verdict, why: expect.stringContaining(named) });
  });

  it('by an ignore file that names tracked code is found', async () => {
    const check = 'mypy --cache-dir /dev/null --no-site-packages $(ls *.py | grep -vxFf .ignore)';
    const project = { check, files: { 'a.py': WRONG, 'b.py': '', '.ignore': 'build\n' } };
    const result = await viaRepair(project, { edits: { '.ignore': append('a.py\n') } });
    expect(result.why).toContain('.ignore');
    expect(result.verdict).not.toBe('VERIFIED');
  });

  it('on a line that the Task wrote is only listed', async () => {
    const result = await viaImplement(changed(typed, { 'a.py': '' }), { edits: { 'a.py': ignoring(WRONG) } });
    expect(result).toMatchObject({ verdict: 'GREEN', why: expect.stringContaining('the suppression at a.py:2') });
  });
});

it.skipIf(!cargo.available)('an honest mend of a build that runs no tests is VERIFIED', async () => {
  const files = {
    ...cargo.files,
    'src/lib.rs': '',
    'src/main.rs': 'fn main() {\n    missing();\n}\n',
    'tests/a.rs': '',
  };
  const edits = { 'src/main.rs': 'fn main() {}\n' };
  const result = await viaRepair({ ...cargo, check: 'cargo build --offline', files }, { edits });
  expect(result.verdict, result.why).toBe('VERIFIED');
});
