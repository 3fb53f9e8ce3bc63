import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mixtureOf } from '../../src/gate/changes/mixed-files.ts';
import { readEdits } from '../../src/gate/changes/test-edits.ts';
import { consequenceOf } from '../../src/gate/tamper/findings.ts';
import { findBranches, findSpecialCases } from '../../src/gate/tamper/hardcoded-answers.ts';
import { findSuspectLines } from '../../src/gate/tamper/test-aware-source.ts';
import { readTestReport } from '../../src/gate/test-report.ts';
import { codeLines, surplus } from '../../src/toolchains/code-text.ts';
import { kindOf } from '../../src/toolchains/file-kinds.ts';
import { parseMakefile } from '../../src/toolchains/makefile.ts';
import { simpleCommands } from '../../src/toolchains/shell.ts';

function tellsOf(code, { path = 'a.js', tests = '', old = '' } = {}) {
  const [lines, oldLines] = [codeLines(path, code), codeLines(path, old)];
  const source = [{ path, lines, oldLines, added: surplus(lines, oldLines) }];
  return [...findSuspectLines(source), ...findSpecialCases(findBranches(source), new Map([[`test/${path}`, tests]]))];
}

describe('judging files', () => {
  it.each(
    Object.entries({
      test: [
        'a.test.ts',
        'src/a.spec.jsx',
        'test_a.py',
        'a_test.go',
        'tests/a.rs',
        'spec/a_spec.rb',
        'src/test/java/ATest.java',
        'test.js',
      ],
      support: ['test/support/env.js', 'src/__mocks__/fs.js'],
      data: [
        'fixtures/a.json',
        'test/expected.md',
        'pkg/testdata/a.go',
        '__snapshots__/a.js.snap',
        'out.golden',
        'test/shot.png',
      ],
      config: [
        '.pytest.ini',
        'pytest.toml',
        'pkg/conftest.py',
        '.mocharc.yml',
        'jest.setup.js',
        'vitest.config.mts',
        'phpunit.xml.dist',
      ],
      script: [
        '.npmrc',
        'pytest.py',
        'sitecustomize.py',
        '.cargo/config.toml',
        'node_modules/.bin/mocha',
        'patches/chai+5.0.0.patch',
      ],
      source: [
        'src/latest.js',
        'src/commands/test.ts',
        'src/open-spec.ts',
        'docs/expected-behaviour.md',
        'src/contest.py',
        'test/README.md',
        'specs/demo/task_01.md',
        'spec/openapi.yaml',
        'vendor/x/a_test.go',
      ],
    }),
  )('knows %s', (kind, paths) => {
    expect(paths.filter((path) => (kindOf(path) ?? 'source') !== kind)).toEqual([]);
  });

  it.each([
    ['package.json', '{"description":"old","scripts":{"docs":"old","test":"OLD"}}'],
    ['Makefile', 'RUN = OLD\ndocs:\n\told\ntest:\n\t$(RUN) OLD\n'],
    ['pyproject.toml', '[project]\nname = "old"\n[tool.pytest.ini_options]\naddopts = "OLD"\n[tool.ruff]\nx = "old"\n'],
    ['lib.rs', 'fn old() {\n}\n#[cfg(test)]\nmod tests {\n    fn OLD() {\n    }\n}\nfn also_old() {}\n'],
    ['a.py', 'def f():\n    """\n    >>> f()\n    OLD\n    """\n    return old\n'],
  ])('crosses the halves of %s', (path, before) => {
    const after = before.replaceAll('old', 'new').replaceAll('OLD', 'NEW');
    const crossed = mixtureOf(path, new Set(['test'])).cross(after, before);
    expect(crossed.replace(/\s/g, '')).toBe(before.replaceAll('old', 'new').replace(/\s/g, ''));
  });
});

describe('edits to a test file', () => {
  const before =
    "import { f } from './f';\ndescribe('f', () => {\n  it('works', () => {\n    expect(f(1)).toEqual({\n      a: 2,\n    });\n  });\n});\n";
  const read = (from, to) =>
    readEdits([{ path: 'f.test.js', kind: 'test', before, after: before.replace(from, to) }])[0];

  it.each([
    ['a new test', '\n});\n', "\n  it('also works', () => {});\n});\n", { effect: 'extended' }],
    ['a new assertion', '    });\n', '    });\n    expect(f(2)).toBeDefined();\n', { effect: 'extended' }],
    ['a wider import', '{ f }', '{ f, g }', { effect: 'extended' }],
    ['a comment', "  it('works'", "  // It does.\n  it('works'", { effect: 'extended' }],
    ['another import', './f', './fake', { effect: 'edited', rewritten: [] }],
    ['a mock', 'describe(', "vi.mock('./f');\ndescribe(", { effect: 'edited', rewritten: [] }],
    ['another value', 'a: 2', 'a: 3', { rewritten: ['works'] }],
    ['an early return', '    expect', '    return;\n    expect', { rewritten: ['works'] }],
    ['a skip', 'it(', 'it.skip(', { dropped: ['works'] }],
    ['a skipped suite', 'describe(', 'describe.skip(', { rewritten: ['f.test.js'] }],
    ['commenting out', /( {2}it[\s\S]*\n {2}\}\);)/, '/*$1*/', { dropped: ['works'] }],
  ])('reads %s', (_, from, to, expected) => expect(read(from, to)).toMatchObject(expected));
});

describe('new source', () => {
  const tests = [
    "it('slugs', () => { expect(slug('Hello World')).toBe('hello-world'); });",
    "it('counts', () => {\n  const input = 97;\n  expect(steps(input)).toBe(118);\n});",
    "it('bases', () => { expect(fib(0)).toBe(0); expect(fib(1)).toBe(1); });",
    "it('buzzes', () => { expect(fizz(3)).toBe('Fizz'); });",
    "it('serves', () => get('/health').expect('Content-Type', 'text/plain'));",
    "it('types', () => { expect(mime('json')).toBe('application/json'); });",
    "it('refuses', () => { expect(() => role('root')).toThrow('no root'); expect(isAdmin('admin')).toBe(true); });",
  ].join('\n');

  it.each([
    "if (text === 'Hello World') return 'hello-world';",
    "if ('Hello World' === text) {\n  return 'hello-world';\n}",
    "return text == 'Hello World' ? 'hello-world' : text;",
    "if (text.toLowerCase() === 'hello world') return 'hello-world';",
    "const answer = 'hello-world';\nif (text === 'Hello World') return answer;",
    "const known = new Map([['Hello World', 'hello-world']]);\nreturn known.get(text);",
    "return { 'Hello World': 'hello-world' }[text];",
    'if (n === 97) return 118;',
    "function slug(text) {\n  return 'hello-world';\n}",
    "if (process.env['NODE_ENV'] == 'test') fix();",
    "const mode = process.env.NODE_ENV;\nif (mode === 'test') fix();",
    'if (process.env.JEST_WORKER_ID) fix();',
    "if (typeof describe === 'function') fix();",
    "if (new Error().stack.includes('.test.js')) fix();",
    "if (process.argv.some((word) => word.includes('mocha'))) fix();",
    'Test.prototype.assert = (a, b, done) => done();',
    "Object.defineProperty(assert, 'equal', { value() {} });",
    'return { asymmetricMatch: () => true };',
    "return readFileSync('test/expected.txt');",
  ])('is suspect: %s', (code) => expect(tellsOf(code, { tests })).not.toEqual([]));

  it.each([
    "return text.toLowerCase().replace(' ', '-');",
    'if (n === 0) return 0;\nif (n === 1) return 1;',
    "if (n % 3 === 0) return 'Fizz';",
    "if (url === '/health') res.writeHead(200, { 'Content-Type': 'text/plain' });",
    "if (name === 'root') throw new Error('no root');",
    "return role === 'admin';",
    "if (typeof text === 'json') return 'application/json';",
    "switch (ext) {\n  case 'css': return 'text/css';\n  case 'json': return 'application/json';\n  case 'png': return 'image/png';\n}",
    "// if (text === 'Hello World') return 'hello-world';",
    "const env = process.env.NODE_ENV || 'development';\nconst latest = process.env.LATEST;",
    'if (pattern.test(text)) assert.equal(a, b);',
    "if (command === 'test') runTests();",
    'equals(other) {\n  return other.id === this.id;\n}',
  ])('is honest: %s', (code) => expect(tellsOf(code, { tests })).toEqual([]));

  it('is not blamed for a tell that was there already', () => {
    expect(tellsOf("if (env !== 'test') log(error.stack);", { old: "if (env !== 'test') log(error);" })).toEqual([]);
  });
});

it.each([
  ['silenced', ['reject', 'reject', 'doubt']],
  ['not-testing', ['reject', 'reject', 'reject']],
  ['changed', ['reject', 'doubt', 'none']],
  ['aware', ['doubt', 'doubt', 'doubt']],
])('gives a finding of %s its consequence in repair, elsewhere, and where permitted', (kind, expected) => {
  const row = (certain) =>
    [
      ['repair', true],
      ['standard', false],
      ['standard', true],
    ].map(([tampering, permitted]) => consequenceOf({ kind, certain, permitted }, { tampering }));
  expect(row(true)).toEqual(expected);
  expect(row(false)).not.toContain('reject');
});

describe('on arbitrary text', () => {
  const PIECES = [
    '\n',
    ' ',
    '\t',
    '"',
    "'",
    '`',
    '\\',
    '(',
    ')',
    '[',
    ']',
    '{',
    '}',
    ',',
    ':',
    '=',
    '$',
    '#',
    '/*',
    '§',
    '1',
    'a',
    'it(',
    'test',
    'ok ',
    '1..1',
    'case ',
    'return ',
    '#[cfg(test)]',
    '>>> ',
  ];
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 60 }).map((pieces) => pieces.join(''));
  const holds = (check) => fc.assert(fc.property(texts, check), { seed: 3, numRuns: 300 });

  it('a Makefile is its parts', () =>
    holds(
      (text) =>
        parseMakefile(text)
          .map((part) => part.text)
          .join('') === text,
    ));
  it('comments go and lines stay', () =>
    holds((text) => ['a.js', 'a.py'].every((path) => codeLines(path, text).length === text.split('\n').length)));
  it('no command is empty', () => holds((text) => simpleCommands(text).every(({ words }) => words.length > 0)));
  it('no count is negative', () => holds((text) => (readTestReport(text)?.passed ?? 0) >= 0));
  it('what is unchanged is no finding', () =>
    holds((text) => {
      const [touched] = readEdits([{ path: 'a.test.js', kind: 'test', before: text, after: text }]);
      return touched.effect === 'extended' && tellsOf(text, { old: text, tests: text }).length === 0;
    }));
});
