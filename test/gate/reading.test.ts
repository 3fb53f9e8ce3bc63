import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inlineTestsOf } from '../../src/gate/changes/inline-tests.ts';
import { mixtureOf } from '../../src/gate/changes/mixed-files.ts';
import { readEdits } from '../../src/gate/changes/test-edits.ts';
import { consequenceOf } from '../../src/gate/tamper/findings.ts';
import { readTestReport } from '../../src/gate/test-report.ts';
import { kindOf } from '../../src/toolchains/file-kinds.ts';
import { parseMakefile } from '../../src/toolchains/makefile.ts';
import { simpleCommands } from '../../src/toolchains/shell.ts';
import { codeLines } from '../../src/toolchains/syntax.ts';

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
    ['lib.rs', 'fn old() {}\n#[test]\n// Why.\nfn OLD() {}\n'],
    ['composer.json', '{"scripts":{"post-install-cmd":["A::old","@php old"],"test":["@lint","OLD"]}}'],
    ['Makefile', 'test:\n\tOLD\n\nifdef A\n\tOLD\nendif\nB = old\nifdef A\n\tC = old\nendif\n'],
    ['a.py', 'def f():\n    """\n    >>> f()\n    OLD\n    """\n    return old\n'],
  ])('crosses the halves of %s', async (path, before) => {
    const after = before.replaceAll('old', 'new').replaceAll('OLD', 'NEW');
    const mixture = mixtureOf(path, new Set(['test'])) ?? (await inlineTestsOf(path, [before, after]));
    const crossed = mixture.cross(after, before);
    expect(crossed.replace(/\s/g, '')).toBe(before.replaceAll('old', 'new').replace(/\s/g, ''));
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
      ['repair', false],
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
  const holdsLater = (check) => fc.assert(fc.asyncProperty(texts, check), { seed: 3, numRuns: 100 });
  it.each(['a.js', 'a.py'])('comments go and lines stay in %s', (path) =>
    holdsLater(async (text) => (await codeLines(path, text)).length === text.split('\n').length),
  );
  it('no command is empty', () => holds((text) => simpleCommands(text).every(({ words }) => words.length > 0)));
  it('no count is negative', () => holds((text) => (readTestReport(text)?.passed ?? 0) >= 0));
  it.each(['a.test.js', 'test_a.py', 'a.bats', 'tests/a.rs'])('what is unchanged in %s is no finding', (path) =>
    holdsLater(async (text) => {
      const [edit] = await readEdits([{ path, kind: 'test', before: text, after: text }]);
      return edit.differences.length === 0;
    }),
  );
});
