import { expect, test } from 'vitest';
import {
  authorization,
  deliver,
  deliverable,
  implementsAndReviews,
  readyToDeliver,
  resume,
  stagesIn,
} from '../support/delivering.ts';
import { byItem } from '../support/implementing.ts';

test('a queue merges what it can, in the order that requires sets, and a retry takes up what was parked', async () => {
  const files = {
    ...deliverable('top', { requires: ['base'], task: { verify: 'test -f base.txt -a -f top.txt' } }),
    ...deliverable('stuck'),
    ...deliverable('base'),
  };
  const agent = implementsAndReviews(byItem({ stuck: 'echo "BLOCKED: no key"' }));
  const { project, github } = await readyToDeliver(files, { agent, config: { defaults: { verification: 'true' } } });
  project.write({ 'mine.txt': '' });
  const { code, stdout, stderr } = await deliver(project, 'top', 'stuck', 'base');

  expect(stagesIn(stdout), stderr).toEqual(['stuck parked run-unresolved', 'base merged -', 'top merged -']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/Park: stuck finding: stuck failed: BLOCKED: no key; next: .*roundfix deliver retry stuck/);
  expect(stdout).toContain('Limits: deadline none, retries per item none, concurrency 1, tokens none\n');
  expect(github.git('log', '--format=%s', 'main')).toBe('feat: top (#2)\nfeat: base (#1)\ninitial');
  expect(github.git('ls-tree', '-d', '--name-only', 'main:specs/_archived')).toBe('base\ntop');
  expect(project.git('status', '--short', '--branch')).toBe('## main...origin/main\n?? mine.txt');
  expect(project.git('branch', '--format=%(refname:short)')).toMatch(/^main\nroundfix\/deliver-stuck-[0-9a-f]{16}$/);

  project.agent(implementsAndReviews());
  expect((await project.roundfix('deliver', 'retry', 'stuck')).stdout).toBe(
    'Retried stuck: run-unresolved -> running\n',
  );
  expect(stagesIn((await project.roundfix('deliver', 'status')).stdout)[0]).toBe('stuck running -');
  expect((await resume(project)).code).toBe(0);
  expect(github.pulls).toHaveLength(3);
  expect((await project.roundfix('deliver', 'retry', 'stuck')).stderr).toMatch(
    /^Retry refused\n[\s\S]*merged, not parked/,
  );
});

test('plan and start go by the committed authorization, and by requires', async () => {
  const files = {
    ...deliverable('good'),
    ...deliverable('half'),
    ...authorization('half', 'implement, commit, push, pull_request'),
    ...deliverable('lost', { requires: ['nowhere'] }),
    ...deliverable('none'),
    'specs/none/_authorization.md': null,
    ...deliverable('ring', { requires: ['ring'] }),
  };
  const { project, github } = await readyToDeliver(files);
  project.write(authorization('none'));

  const plan = await project.roundfix('deliver', 'plan', 'good', 'half', 'none');
  expect([plan.code, ...plan.stdout.split('\n')]).toEqual([
    1,
    'spec\tgood\tapproved\t1/1\t-',
    'spec\thalf\tblocked\t1/1\tauthorization lacks merge',
    'spec\tnone\tblocked\t1/1\tauthorization unresolved: unreadable_record',
    '',
  ]);
  for (const [args, message] of [
    [['good', 'half'], 'authorization lacks merge'],
    [['lost'], 'requires "nowhere"'],
    [['ring'], 'requires is cyclic'],
    [['good', '--max-tokens', 'many'], '--max-tokens'],
    [['good', { env: { GH_TOKEN: 'wrong' } }], 'token'],
  ]) {
    expect(await deliver(project, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect([project.exists('.roundfix'), github.pulls]).toEqual([false, []]);
});
