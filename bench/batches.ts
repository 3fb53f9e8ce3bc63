import { byItem, projectWith, WRITES_ITS_FILE } from '../test/support/implementing.ts';
import { IMPLEMENT, oneFileTasks, timeRoundfix } from './timing.ts';

const CHECK = 'echo run >> "$SCRATCH/checks"; sleep 2; test ! -e broken';
const CULPRIT = { 't5.1': `${WRITES_ITS_FILE}; touch broken`, 't5.2': 'rm broken' };

async function sixteenTasks(batch, scripts = {}) {
  const config = { defaults: { verification: CHECK }, worktree: { concurrency: 8 }, verification: { batch } };
  const project = projectWith(oneFileTasks(16), { config, agent: `sleep 1\n${byItem(scripts)}` });
  const seconds = await timeRoundfix(project, IMPLEMENT);
  return { seconds, runs: project.notes('checks').length };
}

const countRow = (name, limit, scripts) => ({
  name,
  limit,
  unit: 'runs',
  samples: 1,
  prepare: () => ({ ours: async () => (await sixteenTasks(8, scripts)).runs }),
});

export const rows = [
  {
    name: '16 Tasks, 8 at a time, 1 s agent, 2 s check, `batch: 8`',
    beside: 'unbatched',
    limit: 0.4,
    samples: 1,
    prepare: () => ({
      ours: async () => (await sixteenTasks(8)).seconds,
      reference: async () => (await sixteenTasks(1)).seconds,
    }),
  },
  countRow('Runs of that check, with `batch: 8`', 6),
  countRow('Runs of that check, with `batch: 8` and one culprit', 15, CULPRIT),
];
