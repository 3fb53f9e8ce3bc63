import { expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const project = repository(
  specFiles({
    end: { needs: ['task_02'], title: 'Say "hi"' },
    task_01: { status: 'Done', context: ['creates: ./src//a.js'] },
    task_02: { needs: ['task_01'], status: 'failed', type: 'docs' },
  }),
);
const show = async (...args) => (await project.roundfix('spec', 'show', ...args)).stdout;

test('shows the graph in dependency order, by slug or by folder', async () => {
  expect(await show('demo')).toBe(`Spec demo: 1 of 3 Task(s) completed
task_01  completed  backend  Build task_01
task_02  failed     docs     Build task_02 (needs task_01)
end      pending    backend  Say "hi" (needs task_02)
`);
  expect(JSON.parse(await show('.', '--json', { cwd: 'specs/demo' })).tasks[0]).toEqual({
    id: 'task_01',
    title: 'Build task_01',
    type: 'backend',
    status: 'completed',
    needs: [],
    verification: ['test -f task_01.txt'],
    context: [{ kind: 'creates', path: 'src/a.js' }],
  });
});

test('draws it, and lists what is ready as a job matrix', async () => {
  expect(await show('demo', '--mermaid')).toContain(
    '  n3["end: Say #34;hi#34;"]\n  task_01 --> task_02\n  task_02 --> n3\n',
  );
  expect(await show('demo', '--ready', '--format', 'matrix')).toBe('{"include":[{"task":"task_02"}]}\n');
});
