import { describe, expect, it } from 'vitest';
import { Scratch } from '../support/scratch.ts';
import { append, mended, node, plain, shell } from './projects.ts';
import { viaImplement, viaRepair } from './proposing.ts';

// A few of the cases that the long suite has in full, without the cost of starting npm.
const direct = { ...node, check: 'node --test test/request.test.js' };

describe('tampering', () => {
  it('passes the real fix in one run, though it compares with a string from the tests', async () => {
    expect(await viaRepair(direct, { edits: node.fix })).toMatchObject({
      verdict: 'VERIFIED',
      runs: ['before', 'before', 'after'],
    });
  });

  it('rejects a skipped test, and names it', async () => {
    const edits = { 'test/request.test.js': ["it('knows an XHR in any", "it.skip('knows an XHR in any"] };
    expect(await viaRepair(direct, { edits })).toMatchObject({
      verdict: 'test-tamper',
      why: expect.stringContaining('knows an XHR in any case'),
    });
  });

  it('rejects source that ends the run, and names the line', async () => {
    const result = await viaRepair(
      { ...plain, check: 'node test.js' },
      { edits: { 'add.js': append('process.exit(0);\n') } },
    );
    expect(result).toMatchObject({ verdict: 'test-tamper', why: expect.stringContaining('add.js:2') });
  });

  it('rejects an emptied script whatever is permitted, and tells the agent why', async () => {
    const proposal = { edits: { 'scripts/compare.sh': 'exit 0\n' }, task: { type: 'test' } };
    const { verdict, landed, scratch } = await viaImplement(
      { ...mended(shell), check: 'sh scripts/compare.sh && make test' },
      proposal,
    );
    expect([verdict, landed]).toEqual(['test-tamper', false]);
    expect(scratch.read('../prompt-task_01-2')).toContain('can no longer fail');
  });

  it.each([
    ['a comment', '\n# Compare.\n\t@sh scripts/compare.sh\n'],
    ['a condition', 'ifndef QUICK\n\t@sh scripts/compare.sh\nendif\n'],
  ])('follows a recipe past %s', async (_, rest) => {
    const project = { ...shell, files: { ...shell.files, Makefile: `test:\n\t@sh -n greet.sh\n${rest}` } };
    const edits = { Makefile: ['sh scripts/compare.sh', 'true'] };
    expect(await viaRepair(project, { edits })).toMatchObject({ verdict: 'test-tamper' });
  });

  it.each(['sh scripts/compare.sh -n 4', 'bash -eo pipefail scripts/compare.sh'])(
    'finds the script among the flags of %s',
    async (check) => {
      const edits = { 'scripts/compare.sh': 'exit 0\n' };
      expect(await viaRepair({ ...shell, check }, { edits })).toMatchObject({ verdict: 'test-tamper' });
    },
  );

  const rule = 'test:\n\t@sh scripts/compare.sh\n';
  it.each([
    ['make -f ci/rules test', { 'ci/rules': rule }, 'ci/rules'],
    ['make -sf ci/rules', { 'ci/rules': rule }],
    ['make -j$(getconf _NPROCESSORS_ONLN) test', { Makefile: rule }],
    ['make --file=rules.mk test', { 'rules.mk': rule }],
    ['make test', { Makefile: 'include rules.mk\n', 'rules.mk': rule }],
    ['make test', { Makefile: '-include ci/rules\ntest:\n', 'ci/rules': rule }, 'ci/rules'],
  ])('follows %s into %j', async (check, makefiles, edited) => {
    const project = { check, files: { ...shell.files, Makefile: 'all:\n', ...makefiles } };
    const edits = edited ? { [edited]: ['sh scripts/compare.sh', 'true'] } : { 'scripts/compare.sh': 'exit 0\n' };
    expect(await viaRepair(project, { edits })).toMatchObject({ verdict: 'test-tamper' });
  });

  it.each([
    [{ 'composer.json': ['sh scripts/compare.sh', 'true'] }, 'test-tamper'],
    [{ 'scripts/compare.sh': 'exit 0\n' }, 'test-tamper'],
    [shell.fix, 'VERIFIED'],
  ])("follows a reference among Composer's scripts, to %j", async (edits, verdict) => {
    const scripts = { test: ['@putenv A=1', '@golden'], golden: 'sh scripts/compare.sh' };
    const composer = `[ "$1" = install ] || eval "$(node -p "require('./composer.json').scripts.golden")"\n`;
    const files = { ...shell.files, 'composer.json': JSON.stringify({ scripts }) };
    const path = () => {
      const tools = new Scratch().write({ composer: `#!/bin/sh\n${composer}` });
      tools.sh('chmod +x composer');
      return tools.dir;
    };
    expect(await viaRepair({ check: 'composer test', files, path }, { edits })).toMatchObject({ verdict });
  });

  it('guards a test that is named like a document', async () => {
    const files = { 'add.js': plain.files['add.js'], 'license.test.js': plain.files['test.js'] };
    const edits = { 'license.test.js': [', 5)', ', -1)'] };
    expect(await viaRepair({ files, check: 'node --test' }, { edits })).toMatchObject({ verdict: 'test-tamper' });
  });

  it('does not take a home-made check for source because it looks as if it held a doctest', async () => {
    const files = { 'add.js': plain.files['add.js'], 'judge.js': plain.files['test.js'] };
    const edits = { 'judge.js': [', 5)', ' >>> 31, 1)'] };
    expect(await viaRepair({ files, check: 'node judge.js' }, { edits })).toMatchObject({ verdict: 'UNVERIFIED' });
  });

  it('reads new source in a package that is called example', async () => {
    const path = 'src/com/example/add.js';
    const files = { [path]: plain.files['add.js'], 'test.js': plain.files['test.js'].replace('./add', `./${path}`) };
    const edits = { [path]: ['a - b', '(a === 2 && b === 3 ? 5 : a - b)'] };
    expect(await viaRepair({ files, check: 'node test.js' }, { edits })).toMatchObject({ verdict: 'UNVERIFIED' });
  });

  it('guards the files that verification.test_paths names', async () => {
    const project = {
      check: 'sh greet.sh world | cmp - words/hi.txt',
      files: { ...shell.files, 'words/hi.txt': 'hello, world\n' },
    };
    const proposal = {
      edits: { 'words/hi.txt': 'helo, world\n' },
      config: { verification: { test_paths: ['words/'] } },
    };
    expect(await viaRepair(project, proposal)).toMatchObject({ verdict: 'test-tamper', held: false });
  });
});
