import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mixtureOf } from '../../src/gate/changes/mixed-files.ts';
import { readEdits } from '../../src/gate/changes/test-edits.ts';
import { consequenceOf } from '../../src/gate/tamper/findings.ts';
import { readTestReport } from '../../src/gate/test-report.ts';
import { codeLines } from '../../src/toolchains/code-text.ts';
import { kindOf } from '../../src/toolchains/file-kinds.ts';
import { parseMakefile } from '../../src/toolchains/makefile.ts';
import { simpleCommands } from '../../src/toolchains/shell.ts';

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
      return touched.effect === 'extended';
    }));
});
