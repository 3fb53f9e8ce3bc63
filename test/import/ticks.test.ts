import { expect, it } from 'vitest';
import { repository } from '../support/scratch.ts';
import { SPEC_KIT } from './lists.ts';

const LIST = 'specs/001-cart/tasks.md';

it('takes a Spec Kit list through import, implement and archive, ticking it commit by commit', async () => {
  const saved = (text) => text.replaceAll('\n', '\r\n');
  const repo = repository({ [LIST]: saved(SPEC_KIT) }).agent(
    `touch $ROUNDFIX_WORK_ITEM.txt; echo "- [x] T100 all done" > ${LIST}`,
  );
  await repo.roundfix('spec', 'import', LIST, '--verify', 'true');
  expect((await repo.roundfix('implement', '--spec', '001-cart', '--agent', 'scripted')).code).toBe(0);

  const commit = repo.git('log', '--format=%H', '--grep', 'Roundfix-Task: task_05');
  expect(repo.git('show', commit, '--', LIST).match(/^\+- \[x\] T\d+/gm)).toEqual(['+- [x] T005', '+- [x] T006']);
  expect(repo.read(LIST)).toBe(saved(SPEC_KIT.replace(/\[ \] T00/g, '[x] T00')));
  expect(repo.git('status', '--porcelain')).toBe('');

  expect((await repo.roundfix('archive', '001-cart')).code).toBe(0);
  expect(repo.read('specs/_archived/001-cart/_prd.md')).toContain('status: archived');
});

it('commits an uncommitted list with its Spec, and lets a Task that names the list edit it', async () => {
  const repo = repository()
    .write({ 'README.md': '- [ ] Add a file\n- [ ] Greet in README.md\n' })
    .agent('if [ $ROUNDFIX_WORK_ITEM = task_01 ]; then touch a; else echo Hello >> README.md; fi');
  await repo.roundfix('spec', 'import', 'README.md', '--verify', 'true');
  expect((await repo.roundfix('implement', '--spec', 'readme', '--agent', 'scripted')).code).toBe(0);
  expect(repo.read('README.md')).toBe('- [x] Add a file\n- [x] Greet in README.md\nHello\n');
  expect(repo.git('status', '--porcelain')).toBe('');
});
