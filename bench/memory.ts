import { projectWith, WRITES_ITS_FILE } from '../test/support/implementing.ts';
import { BINARY, repository } from '../test/support/scratch.ts';
import { IMPLEMENT, oneFileTasks, REPAIR, timeCommand } from './timing.ts';

const GIGABYTE = `yes "${'some output '.repeat(8)}" | head -c ${2 ** 30}`;
const BINARY_FILE = 'head -c 200000000 /dev/urandom > data.bin';
const PEAK = `process.on('exit', () => require('node:fs').writeFileSync(process.env.SCRATCH + '/peak', String(process.resourceUsage().maxRSS)));`;

/** Of Roundfix's own process, without the agents, checks and gits that it starts. */
const row = (name, makeProject, args = IMPLEMENT) => ({
  name,
  unit: 'MB',
  limit: 200,
  samples: 1,
  prepare: () => ({
    async ours() {
      const project = makeProject().write({ '../peak.cjs': PEAK });
      await timeCommand(project, [process.execPath, '--require', '../peak.cjs', BINARY, ...args]);
      project.write({ '.roundfix': null });
      return (Number(project.read('../peak')) * 1024) / 1e6;
    },
  }),
});

export const rows = [
  row('Peak memory over 500 Tasks', () => projectWith(oneFileTasks(500), { config: { worktree: { concurrency: 4 } } })),
  row(
    'Peak memory while `repair` holds a 200 MB binary',
    () => repository({ 'answer.txt': 'wrong\n' }).agent(`echo right > answer.txt; ${BINARY_FILE}`),
    REPAIR,
  ),
  row('Peak memory while a check prints 1 GB', () => projectWith({ a: { verify: `test -f a.txt && ${GIGABYTE}` } })),
  row('Peak memory while an agent prints 1 GB', () =>
    projectWith({ a: {} }, { agent: `${GIGABYTE}; ${WRITES_ITS_FILE}` }),
  ),
];
