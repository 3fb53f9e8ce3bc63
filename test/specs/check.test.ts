import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { treeSource } from '../../src/documents/file-source.ts';
import { syntaxError } from '../../src/gate/runnable.ts';
import { findRepository } from '../../src/git/repository.ts';
import { flawsOf } from '../../src/workflows/specs/check/command-shapes.ts';
import { gatedSpec } from '../support/qa-files.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

test.each(
  [
    ['git diff --exit-code', 'VACUOUS-COMMAND'],
    ['test -z "$(git status --porcelain)"', 'VACUOUS-COMMAND'],
    ['grep -c TODO a.js', 'INVERTED-EXIT'],
    ['grep -v ok log | wc -l', 'INVERTED-EXIT'],
    ['test "$(grep -c TODO a.js)"', 'INVERTED-EXIT'],
    ['npm run lint || true', 'INVERTED-EXIT'],
    ['grep -r TODO src', 'INVERTED-EXIT', ' — expected: no matches.'],
    ['curl "$API_URL/health"', 'NON-HERMETIC'],
    ['test -f /tmp/built', 'NON-HERMETIC'],
    ['cat ../other/file', 'NON-HERMETIC'],
    ['grep -q \\', 'TRUNCATED'],
    ['echo a', 'TRUNCATED', 'b` c'],
    ['make generate && git diff --exit-code'],
    ['! git diff --quiet'],
    ['! grep -r TODO src', undefined, ' — expected: no matches.'],
    ['test "$(grep -c TODO a.js)" -eq 0'],
    ['for f in *.js; do node --check "$f" || exit 1; done'],
    ['out=$(node a.js) && test "$out" = "${WANT:-ok}"'],
    ["awk '{ print $NF }' a > /tmp/a && grep -q /etc/hosts /tmp/a"],
    ['cd web && cat ../README.md > /dev/null'],
  ].map(([command, code, remark]) => ({ command, code, remark })),
)('$command: $code', ({ command, code, remark }) => {
  expect(flawsOf({ command, remark }).map((flaw) => flaw.code)).toEqual(code ? [`SC-VERIFY-${code}`] : []);
});

test('every finding comes at once, each with its place', async () => {
  const requirements =
    '## Requirements\n\n1. MUST delete the cache.\n2. MUST NOT delete the\n   cache.\n3. MUST log.\n';
  const project = repository({
    ...gatedSpec({
      a: {
        context: ['interface: app.js', 'instruction: gone.md', 'creates: Makefile'],
        verify: ['if true', 'make verify'],
      },
      b: { context: ['interface: app.js', 'interface: Makefile'], verify: 'make verify', body: requirements },
      c: {
        status: 'completed',
        verify: 'git status',
        body: '## References\n\n- Core Features 1–2 and 4; User Story 1\n',
      },
    }),
    'specs/demo/_prd.md': '## Core Features\n\n1. a\n2. b\n3. c\n4. d\n\n## User Stories\n\n1. e\n',
    'specs/demo/_techspec.md': '## Coverage Map\n\n| Item | Where |\n|---|---|\n| Core Features 1-4 | app.js |\n',
    'app.js': 'read("specs/demo/data")\n',
    ...specFiles(
      { a: { needs: ['b'] }, b: { needs: ['a', 'z'] }, c: { type: 'magic' }, d: { verify: [] } },
      { slug: 'graph' },
    ),
    ...specFiles({ a: { verify: ['node a.js > /tmp/a.log', 'grep -q ok /tmp/a.log'] } }, { slug: 'sound' }),
  });
  const { code, stdout } = await project.roundfix('spec', 'check', '--json');
  const [demo, graph, sound] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(code).toBe(1);
  expect(
    demo.findings.map(({ severity, code, where }) => `${severity} ${code} ${where[0].path}:${where[0].line}`),
  ).toEqual([
    'error SC-COVERAGE-UNMAPPED specs/demo/_prd.md:10',
    'error SC-COVERAGE-UNTASKED specs/demo/_prd.md:5',
    'error SC-REF-UNRESOLVED specs/demo/a.md:11',
    'error SC-SPEC-PATH-PINNED app.js:1',
    'error SC-VERIFY-MALFORMED specs/demo/a.md:16',
    'error SC-VERIFY-WORK-INDEPENDENT specs/demo/b.md:22',
    'error SC-REQUIREMENT-CONTRADICTORY specs/demo/b.md:10',
    'error SC-TOOLING-UNDECLARED specs/demo/a.md:12',
    'gap SC-TOOLING-UNDECLARED specs/demo/b.md:18',
    'gap SC-TASK-COLLISION specs/demo/a.md:10',
    'gap SC-TASK-COLLISION specs/demo/a.md:12',
  ]);
  expect(graph.findings.map(({ summary }) => summary)).toEqual([
    'Task "b" needs unknown Task "z"',
    'the graph has a cycle: a -> b -> a',
    '"magic" is not a valid `type`',
    'this Task has no Verification command',
  ]);
  expect(sound).toMatchObject({ schema: 'roundfix-speccheck/v1', findings: [], verification: { executed: false } });
});

test('--run-verification gives each command a verdict, away from the checkout', async () => {
  const project = repository(
    specFiles({ a: { verify: ['test -f a.txt', 'touch litter', 'no-such-program', 'echo "'] } }),
  );
  const { code, stdout } = await project.roundfix('spec', 'check', 'demo', '--run-verification');
  expect(code).toBe(1);
  expect(stdout.match(/^ {2}a \w+/gm)).toEqual(['  a honest', '  a vacuous', '  a unknown', '  a malformed']);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a comment in a fence does not swallow the command after it', async () => {
  const body = '## Verification\n\n```sh\ncd web # the app\ntest -f a.txt\n```\n';
  const project = repository({ ...specFiles({ a: { verify: [], body } }), 'web/index.js': '' });
  const { stdout } = await project.roundfix('spec', 'check', 'demo', '--run-verification');
  expect(stdout.match(/^ {2}a \w+/gm)).toEqual(['  a honest']);
});

test('a reference index that cannot be read is one finding among the rest', async () => {
  const project = repository({
    ...specFiles({ a: { verify: 'if true' } }),
    'specs/demo/references/_index.md': '---\nnever closed\n',
  });
  const { code, stdout } = await project.roundfix('spec', 'check');
  expect([code, stdout.match(/SC-[A-Z-]+(?=:)/g)?.slice(0, 2)]).toEqual([
    1,
    ['SC-DOCUMENT-INVALID', 'SC-VERIFY-MALFORMED'],
  ]);
});

test.each(['..', './../x', 'a/../../x'])('%s is outside a commit, and is no error', async (path) => {
  const project = repository({ 'a/b': '' });
  const source = treeSource((await findRepository(project.dir, project.env)).objects, 'HEAD');
  expect([await source.exists(path), await source.read(path), await source.list(path)]).toEqual([false, undefined, []]);
});

test('a command that is passed without a shell is one that sh parses', async () => {
  const word = fc.constantFrom(
    'a',
    'x=1',
    '"b c"',
    "'d'",
    '"',
    "'",
    '!',
    '&&',
    '||',
    '|',
    'if',
    'in',
    'done',
    '*',
    '\\',
    '#',
  );
  const property = fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 4 }), async (words) => {
    const command = `a ${words.join(' ')}`;
    expect((await syntaxError(command)) === undefined).toBe(spawnSync('/bin/sh', ['-n', '-c', command]).status === 0);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
