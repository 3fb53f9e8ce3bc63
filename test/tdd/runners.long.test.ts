import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { landedSubjects } from '../support/implementing.ts';
import { hasPytest, javascriptRunners } from '../support/runners.ts';
import { DOC, featureDoc, featureWith, PLAN, planOf, tdd } from './building.ts';

const PAPERS = {
  [DOC]: featureDoc('add', 'halve').replaceAll('\n', '\r\n'),
  [PLAN]: planOf({ title: 'Sums', acs: ['AC-01', 'AC-02'], allow: ['src', '*.json', '*.ini'], skills: ['tdd'] }),
};
const checkedBy = (verification) => ({ defaults: { verification } });

/** Shell that writes those files. */
const write = (files) =>
  Object.entries(files)
    .map(([path, text]) => `mkdir -p ${dirname(path)}; cat > ${path} <<'END'\n${text}\nEND`)
    .join('\n');

describe.skipIf(!hasPytest)('under pytest', () => {
  const check = 'python3 -m pytest -q';
  const test = (name, id, claim) =>
    `def test_${name}():\n    """${id}"""\n    from src.${name} import ${name}\n    assert ${claim}`;
  const tests = {
    'tests/__init__.py': '',
    'tests/test_add.py': test('add', 'AC-01', 'add(1, 2) == 3'),
    'tests/test_halve.py': test('halve', 'AC-02', 'halve(4) == 2'),
  };
  const code = { 'src/add.py': 'def add(a, b):\n    return a + b', 'src/halve.py': 'def halve(a):\n    return a / 2' };

  it('builds a project that has no test yet, and leaves out what running them litters', async () => {
    const script = { '1.red': `${write(tests)}\n${check}; true`, '1.green': `${write(code)}\n${check}` };
    const repo = featureWith(PAPERS, script, checkedBy(check));
    expect((await tdd(repo)).code).toBe(0);
    expect(landedSubjects(repo).slice(0, 2)).toEqual(['R1: AC-01 it can add', 'R1: AC-02 it can halve']);
    expect(repo.read(DOC)).toContain('- [x] AC-02: it can halve (tests: `test_halve`)\r\n');
    expect(repo.git('ls-files')).not.toContain('cache');
  });

  it('sends back a test that passes already, though the runner does not name it', async () => {
    const files = { ...PAPERS, 'src/halve.py': code['src/halve.py'] };
    const repo = featureWith(files, { '1.red': write(tests) }, checkedBy(check));
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringContaining('"test_halve" already passes') });
  });

  it('rejects a green turn that deselects a frozen test', async () => {
    const green = write({ 'src/add.py': code['src/add.py'], 'pytest.ini': '[pytest]\naddopts = -k "not halve"' });
    const repo = featureWith(PAPERS, { '1.red': write(tests), '1.green': green }, checkedBy(check));
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringContaining('green: test-tamper') });
    expect(landedSubjects(repo)).toEqual([]);
  });

  it('refuses a project whose tests fail', async () => {
    const repo = featureWith({ ...PAPERS, ...tests }, {}, checkedBy(check));
    expect(await tdd(repo)).toMatchObject({ code: 2, stderr: expect.stringContaining('not green on entry') });
  });
});

it('under vitest, plans for a project that has no test yet, and tells tests apart by their suites', async () => {
  const suite = (id, name, claim) =>
    `describe('${id}', () => {\n  it('can ${name}', () => {\n    expect(${claim}).toBe(2);\n  });\n});`;
  const tests = `import * as sums from './sums.js';\n${suite('AC-01', 'add', 'sums.add(1, 1)')}\n${suite('AC-02', 'halve', 'sums.halve(4)')}`;
  const script = {
    '0.plan': `cat <<'END'\nHere is the plan:\n\`\`\`markdown\n${PAPERS[PLAN]}\`\`\`\nGood luck!\nEND`,
    '1.red': write({ 'src/sums.test.js': tests }),
    '1.green': write({ 'src/sums.js': 'export const add = (a, b) => a + b;\nexport const halve = (a) => a / 2;' }),
  };
  const repo = featureWith(
    { [DOC]: PAPERS[DOC] },
    script,
    checkedBy(`${javascriptRunners()}/vitest run --globals --no-cache`),
  );
  expect(await tdd(repo)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/AC-01: can add\n {2}AC-02: can halve\n {2}\w+ AC-01, AC-02: VERIFIED\n/),
  });
});

describe('under node:test', () => {
  const manifest = (test, more) => JSON.stringify({ scripts: { test }, ...more }, null, 2);
  const test = (title, name) =>
    `const { test } = require('node:test');\ntest('${title}', () => require('../src/${name}.js'));`;
  const files = {
    ...PAPERS,
    'package.json': manifest('node --test'),
    'test/old.test.js': test('old', 'old'),
    'src/old.js': '',
  };
  const red = write({ 'test/add.test.js': test('adds', 'add'), 'test/halve.test.js': test('halves', 'halve') });

  it.each([
    ['narrows the test script', write({ 'package.json': manifest('node --test test/old.test.js'), 'src/add.js': '' })],
    ['ends the run from the source', write({ 'src/add.js': '', 'src/halve.js': 'process.exit(0);' })],
  ])('rejects a green turn that %s', async (_, green) => {
    const repo = featureWith(files, { '1.red': red, '1.green': green }, checkedBy('npm test'));
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringContaining('green: test-tamper') });
    expect(repo.read(DOC)).not.toContain('[x]');
  });

  it("lets a red turn add to the manifest, and takes the tests' criteria from the green turn's report", async () => {
    const script = {
      '1.red': `${red}\n${write({ 'package.json': manifest('node --test', { type: 'commonjs' }) })}`,
      '1.green': 'touch src/add.js src/halve.js; printf "%s\\n" "## ACs covered" "- AC-01: adds" "- AC-02: halves"',
    };
    const repo = featureWith(files, script, checkedBy('npm test'));
    expect(await tdd(repo)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('AC-01: adds\n  AC-02: halves\n'),
    });
  });
});
