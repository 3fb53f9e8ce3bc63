import { projectWith, WRITES_ITS_FILE } from '../test/support/implementing.ts';
import { ralphTui } from './peer.ts';
import { IMPLEMENT, manyFiles, numbered, oneFileTasks, timeCommand, timeRoundfix } from './timing.ts';

const config = { worktree: { concurrency: 4 } };
const timeFreshSpec = (count, checks = 1) =>
  timeRoundfix(
    projectWith(oneFileTasks(count), { config: { ...config, verification: { concurrency: checks } } }),
    IMPLEMENT,
  );

const growthRow = (name, checks) => ({
  name,
  beside: '20',
  limit: 11,
  prepare: () => ({ ours: () => timeFreshSpec(200, checks), reference: () => timeFreshSpec(20, checks) }),
});

/** A chain of five 4 s Tasks, listed last, behind 24 short ones. Its critical path is 20 s, and a quarter of its work 17 s. */
function skewedGraph() {
  const short = numbered(24, (index) => ({ id: `s${index}`, seconds: 1 + (index % 3), needs: [] }));
  const chain = numbered(5, (index) => ({ id: `c${index}`, seconds: 4, needs: index ? [`c${index - 1}`] : [] }));
  const total = (tasks) => tasks.reduce((sum, { seconds }) => sum + seconds, 0);
  const tasks = [...short, ...chain];
  const sleeps = tasks.map(({ id, seconds }) => `${id}) sleep ${seconds} ;;`).join('\n');
  return {
    tasks: Object.fromEntries(tasks.map(({ id, needs }) => [id, { needs }])),
    agent: `case $ROUNDFIX_WORK_ITEM in\n${sleeps}\nesac\n${WRITES_ITS_FILE}`,
    bound: Math.max(total(chain), total(tasks) / 4),
  };
}

export const rows = [
  {
    name: '20 one-file Tasks, 4 at a time, each judged',
    beside: 'ralph-tui 0.11.0, which checks nothing',
    limit: 0.9,
    samples: 5,
    prepare: () => ({ ours: () => timeFreshSpec(20), reference: ralphTui(20) }),
  },
  growthRow('200 such Tasks', 1),
  growthRow('200 such Tasks, 4 checks at a time', 4),
  {
    name: '20 such Tasks among 20,000 files, pool warm',
    beside: '20 × `git worktree add` and `remove`',
    limit: 0.35,
    samples: 1,
    async prepare() {
      const project = projectWith(oneFileTasks(20), { config, files: manyFiles(20_000, 'src') });
      project.git('gc', '--quiet');
      let runs = 0;
      const ours = () => timeRoundfix(project, [...IMPLEMENT, '--branch', `run-${++runs}`]);
      const cycles = numbered(20, () => 'git worktree add -q --detach ../extra && git worktree remove ../extra');
      await ours();
      return { ours, reference: () => timeCommand(project, ['sh', '-ec', cycles.join('\n')]) };
    },
  },
  {
    name: 'A skewed graph of 29 sleeping Tasks, 4 at a time',
    beside: 'its critical path',
    limit: 1.1,
    samples: 1,
    prepare() {
      const { tasks, agent, bound } = skewedGraph();
      return { ours: () => timeRoundfix(projectWith(tasks, { config, agent }), IMPLEMENT), reference: () => bound };
    },
  },
];
