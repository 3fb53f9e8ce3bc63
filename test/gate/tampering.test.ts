import { describe, expect, it } from 'vitest';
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
