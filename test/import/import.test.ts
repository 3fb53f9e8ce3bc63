import { describe, expect, it } from 'vitest';
import { savedAs } from '../support/editors.ts';
import { repository } from '../support/scratch.ts';
import { COMPOZY, SPEC_KIT, TASK_MASTER } from './lists.ts';

const PROJECT = { 'package.json': '{"scripts": {"test": "node --test"}}', 'specs/001-cart/tasks.md': SPEC_KIT };

describe('spec import', () => {
  it('does not call a document enclosed in a PRD that it has left as it was', async () => {
    const repo = repository({ '.gitignore': 'notes\n', 'specs/post/_prd.md': '# Mine\n' });
    repo.write({ 'notes/tasks.md': '- [ ] Weigh parcels\n', 'notes/design.md': 'Scales are metric.\n' });
    const { stdout, stderr } = await repo.roundfix('spec', 'import', 'notes', '--slug', 'post', '--verify', 'make');
    expect(stdout).not.toContain('enclosed');
    expect(stderr).toContain('notes/design.md');
    expect(repo.read('specs/post/_prd.md')).toBe('# Mine\n');
  });

  it('reports what it joined and left out, and verifies with the repository check', async () => {
    const repo = repository(PROJECT);
    const { code, stdout } = await repo.roundfix('spec', 'import', '001-cart', { cwd: 'specs' });
    expect(stdout).toMatchInlineSnapshot(`
      "Imported specs/001-cart/tasks.md (spec-kit) into specs/001-cart: 6 Task(s), 1 already done.
      Verification: npm test
      joined: task_05: T006 with its failing tests T005
      no Task: T008 (only tests or a commit) will be ticked with task_06
      left out: 8 A total is shown (it has no task id)
      Next: roundfix implement --spec 001-cart
      "
    `);
    expect(code).toBe(0);
    const task = repo.read('specs/001-cart/task_05.md');
    expect(task).toContain('> - Sum the prices: 合計, сумма');
    expect(task).toContain('> **Goal**: a cart knows its total');
    expect(task.split('## Verification')[1]).toBe('\n\n- `npm test`\n');
  });

  it('reads UTF-16 JSON from outside the repository, one tag at a time', async () => {
    const repo = repository().write({ '../tasks.json': savedAs['utf-16le'](TASK_MASTER) });
    const args = ['spec', 'import', '../tasks.json', '--verify', 'test `id -u` -ge 0', '--json'];
    const master = JSON.parse((await repo.roundfix(...args, '--dry-run')).stdout);
    expect(master.leftOut.map(({ why }) => why)).toEqual([
      'import it with --tag later',
      'the list has no such item',
      'it is cancelled',
    ]);
    expect(repo.git('status', '--porcelain')).toBe('');
    const later = JSON.parse((await repo.roundfix(...args, '--tag', 'later')).stdout);
    expect(later).toMatchObject({ folder: 'specs/later', ticksSource: false, tasks: [{ title: 'Translate pages' }] });
  });

  it('finishes an interrupted import, and refuses a finished one', async () => {
    const repo = repository(COMPOZY);
    const args = ['spec', 'import', 'list', '--verify', 'true'];
    await repo.roundfix(...args);
    repo.commit('import');
    repo.write({
      'specs/list/_tasks.md': null,
      'specs/list/task_02.md': null,
      'specs/list/task_02.md.0123abcd.tmp': '-',
    });
    expect((await repo.roundfix(...args)).code).toBe(0);
    expect(await repo.roundfix(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining('already exists') });
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('changes nothing when it refuses', async () => {
    const repo = repository({
      'TODO.md': '- [ ] a\n- [ ] b\n',
      'prose.md': '# Ideas\n',
      'broken.json': '{"tasks": [\n{"id": 1,}]}',
      'specs/taken/task_02.md': 'mine',
      'specs/_archived/old/_prd.md': '',
    });
    const refusals = [
      [['TODO.md'], 'no check'],
      [['missing.md'], 'does not exist'],
      [['prose.md'], 'no task to import'],
      [['broken.json'], 'broken.json:2: invalid JSON'],
      [['TODO.md', '--slug', '../up'], 'cannot name a Spec'],
      [['TODO.md', '--slug', 'old'], 'archived'],
      [['TODO.md', '--slug', 'taken', '--verify', 'true'], 'task_02.md is in the way'],
      [['TODO.md', '--verify', 'a\nb'], 'one line'],
    ];
    for (const [args, message] of refusals) {
      const result = await repo.roundfix('spec', 'import', ...args);
      expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
    }
    expect(repo.git('status', '--porcelain', '--ignored')).toBe('');
  });
});
