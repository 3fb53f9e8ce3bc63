import { finding } from '../test/support/github/bot-comments.ts';
import { startGitHub } from '../test/support/github/server.ts';
import { projectWith } from '../test/support/implementing.ts';
import { repository } from '../test/support/scratch.ts';
import { projectWithRun, writeJournal } from './journals.ts';
import { numbered, timeRoundfix } from './timing.ts';

/** `arrange(size, onClose)` gives the function that times one sample at that size. */
const row = (name, size, arrange) => ({
  name,
  beside: 'a tenth of that',
  limit: 11,
  async prepare() {
    const closers = [];
    const onClose = (closer) => closers.push(closer);
    const close = () => closers.map((closer) => closer());
    return { ours: await arrange(size, onClose), reference: await arrange(size / 10, onClose), close };
  },
});

export const rows = [
  row('`spec check` on 5,000 Tasks', 5000, (count) => {
    const task = (index) => [
      `t${index}`,
      { needs: index ? [`t${(index - 1) >> 1}`] : [], context: [`creates: t${index}.txt`] },
    ];
    const project = projectWith(Object.fromEntries(numbered(count, task)));
    return () => timeRoundfix(project, ['spec', 'check', 'demo']);
  }),
  row('`events` on 1,000,000 records', 1_000_000, async (count) => {
    const { project, runId, records } = await projectWithRun();
    const middle = records.slice(1, -1);
    writeJournal(project, runId, [
      records[0],
      ...numbered(count - 2, (index) => middle[index % middle.length]),
      records.at(-1),
    ]);
    return () => timeRoundfix(project, ['events', runId]);
  }),
  row('`fetch` of 1,000 threads', 1000, async (count, onClose) => {
    const project = repository({ 'app.txt': 'one\n' });
    project.git('switch', '-qc', 'topic');
    const github = await startGitHub(project.commit('change', { 'app.txt': 'two\n' }), { onClose });
    const pull = github.openPullRequest({ head: 'topic' });
    numbered(count, (index) => pull.thread(finding(`Mend number ${index}.`)));
    return () => timeRoundfix(project.write({ '.roundfix': null }), ['fetch', '--pr', '1']);
  }),
];
