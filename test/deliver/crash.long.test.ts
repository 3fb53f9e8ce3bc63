import { expect, test } from 'vitest';
import { deliver, deliverable, implementsAndReviews, readyToDeliver, resume, stagesIn } from '../support/delivering.ts';
import { byItem } from '../support/implementing.ts';

const writes = (github) => [github.count(/^POST \/pulls$/), github.count(/^PUT .*merge/)];

// Loaded into the owner: it dies by SIGKILL just before, and just after, each new stage is written to the queue's journal.
const KILLER = `
const fs = require('node:fs');
const { writeFileSync } = fs;
fs.writeFileSync = (file, data, ...rest) => {
  const [, slug, stage] = /"delivery-stage","slug":"(\\w+)".*"stage":"(\\w+)"/.exec(typeof data === 'string' ? data : '') ?? [];
  const dieOnce = (when) => {
    const mark = process.env.SCRATCH + '/killed/' + [when, slug, stage].join('-');
    if (!stage || fs.existsSync(mark)) return;
    writeFileSync(mark, '');
    process.kill(process.pid, 'SIGKILL');
  };
  dieOnce('before');
  writeFileSync(file, data, ...rest);
  dieOnce('after');
};
require('node:module').syncBuiltinESMExports();
`;

test('killed on both sides of every stage, the queue still makes two merges, one park and no duplicate', async () => {
  const files = { ...deliverable('base'), ...deliverable('stuck'), ...deliverable('top', { requires: ['base'] }) };
  const agent = implementsAndReviews(byItem({ stuck: 'echo "BLOCKED: no key"' }));
  const { project, github } = await readyToDeliver(files, { agent, config: { defaults: { verification: 'true' } } });
  project.write({ '../killer.cjs': KILLER, '../killed/.keep': '' });
  project.env.NODE_OPTIONS = `--require ${project.path('../killer.cjs')}`;

  let result = await deliver(project, 'base', 'stuck', 'top');
  let kills = 0;
  for (; result.code === 'SIGKILL'; kills++) result = await resume(project);

  expect(stagesIn(result.stdout), result.stderr).toEqual([
    'base merged -',
    'stuck parked run-unresolved',
    'top merged -',
  ]);
  expect(kills).toBe(2 * (8 + 1 + 8));
  expect(writes(github)).toEqual([2, 2]);
  expect(github.git('log', '--format=%s', 'main')).toBe('feat: top (#2)\nfeat: base (#1)\ninitial');
  expect(project.notes('turns')).toEqual(['base 1', 'round-1 1', 'stuck 1', 'top 1', 'round-1 1']);
  expect(project.git('branch', '--format=%(refname:short)')).toMatch(/^main\nroundfix\/deliver-stuck-\w+$/);
  expect((await project.roundfix('storage', 'verify')).code).toBe(0);
});

test.each([/^POST \/pulls$/, /^PUT .*merge/])(
  'killed while GitHub answers %s, it does not ask again',
  async (request) => {
    const { project, github } = await readyToDeliver(deliverable('a'));
    const owner = project.start('deliver', 'start', '--foreground', 'a');
    github.fail(request, async (serve) => {
      const answer = await serve();
      owner.child.kill('SIGKILL');
      return answer;
    });
    expect((await owner.done).code).toBe('SIGKILL');
    expect(stagesIn((await resume(project)).stdout)).toEqual(['a merged -']);
    expect(writes(github)).toEqual([1, 1]);
  },
);
