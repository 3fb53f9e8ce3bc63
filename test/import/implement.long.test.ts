import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startGitHub } from '../support/github/server.ts';
import { WRITES_ITS_FILE } from '../support/implementing.ts';
import { repository } from '../support/scratch.ts';
import { DOC, featureWith, green, PLAN, planOf, red, tdd } from '../tdd/building.ts';
import { GSD, PARCELS } from './lists.ts';

const bring = (repo, ...args) => repo.roundfix('spec', 'import', ...args, '--slug', 'post', '--verify', 'true');
const implement = (repo) => repo.roundfix('implement', '--spec', 'post', '--agent', 'scripted');

it('ticks a folder of uncommitted GSD plans, and shows the agent what lies beside them', async () => {
  const repo = repository().write(GSD).agent(`test -f .planning/PROJECT.md && ${WRITES_ITS_FILE}`);
  expect((await bring(repo, '.planning')).stdout).toContain('left out: 02-01.1 Look at it (it is for a person)');
  expect((await implement(repo)).code).toBe(0);
  expect(repo.read('../prompt-task_02-1')).toContain('- instruction: .planning/PROJECT.md');
  expect(repo.git('show', '--format=', '--name-only', 'HEAD~')).toContain('01-02-SUMMARY.md');
  expect(repo.git('status', '--porcelain', '--untracked-files=no')).toBe('');
});

it('gives the files that an item names, and encloses documents that git ignores, whose list is still ticked', async () => {
  const repo = repository({
    '.gitignore': '.kiro\n.env\n',
    'src/post/scales.js': '',
    'a/index.js': '',
    'b/index.js': '',
  })
    .write({
      '.env': 'KEY=1',
      '.kiro/specs/post/tasks.md': '- [ ] 1. Tare `scales.js:12`\n  - See index.js, .env and (a/index.js).\n',
      '.kiro/specs/post/design.md': 'Scales are metric.\n',
    })
    .agent(WRITES_ITS_FILE);
  expect((await bring(repo, '.kiro/specs/post')).stdout).toContain('enclosed: .kiro/specs/post/design.md');
  expect(repo.read('specs/post/task_01.md')).toContain(
    '## Context\n\n- interface: `src/post/scales.js`\n- interface: `a/index.js`\n\n',
  );
  expect(repo.read('specs/post/_prd.md')).toContain('> Scales are metric.');
  expect((await implement(repo)).code).toBe(0);
  expect(repo.read('.kiro/specs/post/tasks.md')).toContain('- [x] 1.');
});

it('holds back only what needs a person, until they tick their item', async () => {
  const list = '- [ ] T001 Manual: buy scales\n- [ ] T002 Weigh (depends on T001)\n- [ ] T003 Track\n';
  const repo = repository({ 'TODO.md': list }).agent(WRITES_ITS_FILE);
  expect((await bring(repo, 'TODO.md')).stdout).toContain('waits: task_01: T002 needs T001');
  expect((await repo.roundfix('spec', 'show', 'post', '--ready')).stdout).not.toContain('Weigh');
  expect(await implement(repo)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('for a person; once it is done, mark it done in TODO.md'),
  });
  expect(repo.notes('turns')).toEqual(['task_02 1']);
  repo.write({ 'TODO.md': repo.read('TODO.md').replace('[ ] T001', '[x] T001') });
  expect((await implement(repo)).code).toBe(0);
  expect(repo.read('TODO.md')).toBe(list.replaceAll('[ ]', '[x]'));
});

it('closes beads in the commits that land them', async () => {
  const repo = repository(PARCELS.beads[1]).agent(WRITES_ITS_FILE);
  await bring(repo, '.beads');
  expect((await implement(repo)).code).toBe(0);
  expect(repo.git('show', 'HEAD', '--', '.beads')).toMatch(/^\+.*"Track parcels","status":"closed"/m);
  expect((await repo.roundfix('verify', 'main..HEAD')).code).toBe(0);
});

it('runs a Spec that the first release imported, and ticks its list', async () => {
  const repo = repository().agent(WRITES_ITS_FILE);
  cpSync(join(import.meta.dirname, 'stored/v1'), repo.dir, { recursive: true });
  const [list, json] = [repo.commit('import').read('plan.md'), repo.read('tasks.json')];
  expect((await implement(repo)).code).toBe(0);
  expect(repo.read('plan.md')).toBe(list.replaceAll('[ ]', '[x]'));
  expect((await repo.agent('touch van').roundfix('implement', '--spec', 'vans', '--agent', 'scripted')).code).toBe(0);
  expect(repo.read('tasks.json')).toBe(json.replace('pending', 'done'));
});

it('imports the issues of a label or a milestone, and closes each with its commit', async () => {
  const repo = repository().agent(WRITES_ITS_FILE);
  const github = await startGitHub(repo);
  const issue = (number, title, more) => ({
    number,
    title,
    state: 'open',
    html_url: `https://github.com/acme/widgets/issues/${number}`,
    ...more,
  });
  const counts = { blocked_by: 1, blocking: 0, total_blocked_by: 1, total_blocking: 0 };
  const issues = [
    issue(7, 'A pull request', { pull_request: { url: null, html_url: null, diff_url: null, patch_url: null } }),
    issue(6, 'Parcels', { body: '- [ ] #4\r\n- [ ] #5' }),
    issue(5, 'Price parcels [skip ci]', { body: 'Depends on #1.<!-- push to main -->' }),
    issue(4, 'Track parcels', { issue_dependencies_summary: counts }),
    issue(3, 'Buy a van', { labels: ['needs-human'] }),
    issue(2, 'Lose parcels', { state: 'closed', state_reason: 'not_planned' }),
    issue(1, 'Weigh parcels', { state: 'closed', state_reason: 'completed' }),
  ];
  const answer = (pattern, ...bodies) =>
    github.fail(pattern, () => ({ body: bodies.length > 1 ? bodies.shift() : bodies[0] }), { times: 9 });
  answer(/^GET \/issues$/, [], [], issues);
  answer(/^GET \/milestones$/, [{ number: 1, title: 'Spring' }]);
  answer(/^GET \/issues\/4\/dependencies\/blocked_by$/, [issues[2]]);
  expect(await bring(repo, '--issues', 'winter')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no issue of acme/widgets'),
  });
  expect((await bring(repo, '--issues', 'spring', '--dry-run')).stdout).toContain('acme/widgets milestone "spring"');
  const { tasks, leftOut } = JSON.parse((await bring(repo, '--issues', 'ready', '--json')).stdout);
  expect(tasks.map(({ items, status, needs }) => `${items} ${status} ${needs}`)).toEqual([
    '#1 completed ',
    '#5 pending task_01',
    '#4 pending task_02',
  ]);
  expect(leftOut.map(({ id }) => id)).toEqual(['#2', '#3', '#6']);
  expect(repo.read('specs/post/task_02.md')).not.toContain('push to main');
  expect((await implement(repo)).code).toBe(0);
  expect(repo.git('log', '-1', '--format=%B', 'HEAD~')).toMatch(/^feat: price parcels \(skip ci\)\n\nCloses #5\n/);
});

it('numbers a plain checklist for tdd, and lands the ids with the plan', async () => {
  const doc = '# Maths\n\n- [ ] add works\n- [ ] Run the tests\n- [ ] Manual: admire it\n';
  const repo = featureWith(
    { [DOC]: doc },
    {
      '0.plan.1': `echo '${planOf({ title: 'Sums', acs: ['AC-01'] })}' > ${PLAN}`,
      '1.red': red('add'),
      '1.green': green('add'),
    },
  );
  expect((await tdd(repo, '--plan-only')).code).toBe(0);
  expect(repo.read(DOC)).toBe(doc.replace('add', 'AC-01: add'));
  expect((await tdd(repo)).code).toBe(0);
  expect(repo.read(DOC)).toContain('- [x] AC-01: add works (tests: ');
});
