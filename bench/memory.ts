import { projectWith, WRITES_ITS_FILE } from '../test/support/implementing.ts';
import { BINARY } from '../test/support/scratch.ts';
import { IMPLEMENT, timeCommand } from './timing.ts';

const GIGABYTE = `yes "${'some output '.repeat(8)}" | head -c ${2 ** 30}`;
const PEAK = `process.on('exit', () => require('node:fs').writeFileSync(process.env.SCRATCH + '/peak', String(process.resourceUsage().maxRSS)));`;

const row = (name, task, agent) => ({
  name,
  unit: 'MB',
  limit: 200,
  prepare: () => ({
    async ours() {
      const project = projectWith({ a: task }, { agent }).write({ '../peak.cjs': PEAK });
      await timeCommand(project, [process.execPath, '--require', '../peak.cjs', BINARY, ...IMPLEMENT]);
      project.write({ '.roundfix': null });
      return (Number(project.read('../peak')) * 1024) / 1e6;
    },
  }),
});

export const rows = [
  row('Peak memory while a check prints 1 GB', { verify: `test -f a.txt && ${GIGABYTE}` }, WRITES_ITS_FILE),
  row('Peak memory while an agent prints 1 GB', {}, `${GIGABYTE}; ${WRITES_ITS_FILE}`),
];
