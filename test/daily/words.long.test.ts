import { expect, test } from 'vitest';
import { specFiles } from '../support/spec-files.ts';
import { dailyProject, json } from './support.ts';

test("`spec new` shows the planner's assumptions", async () => {
  const drafted = Object.entries(specFiles({ task_01: {} }, { slug: 'fresh' }));
  const writes = drafted.map(([path, text]) => `cat > ${path} <<'END'\n${text}END`);
  const project = dailyProject(['mkdir -p specs/fresh', ...writes, "echo 'I assumed one user.'"].join('\n'));
  const { stdout } = await project.roundfix('spec', 'new', 'fresh', '--prompt', 'An idea', '--agent', 'scripted');
  expect(stdout).toContain('The planner said:\n  > I assumed one user.\n');
});

test('a caveat deep in a long answer reaches the commit, `status`, `runs show` and the page, as text', async () => {
  const project = dailyProject("touch new.txt; seq 200; echo 'I skipped <b>the index</b>.'; seq 200");
  const { id, branch } = await json(project, 'do', 'Add search');
  const shown = async (...args) => (await project.roundfix(...args)).stdout;
  for (const text of [project.git('log', '-1', branch), await shown('status'), await shown('runs', 'show', id)])
    expect(text).toContain('> I skipped <b>the index</b>.');
  expect(await shown('runs', 'show', id, '--html', '-')).toMatch(/I skipped &(lt|#60);b/);
});
