import { repository } from '../test/support/scratch.ts';
import { projectWithRun, writeJournal } from './journals.ts';
import { numbered, timeCommand, timeRoundfix } from './timing.ts';

const row = (name, limit, arrange) => ({
  name,
  limit,
  beside: '`node -e 0`',
  samples: 21,
  async prepare() {
    const { project, args, input } = await arrange();
    return {
      ours: () => timeRoundfix(project, args, { input: input?.() }),
      reference: () => timeCommand(project, [process.execPath, '-e', '0']),
    };
  },
});

export const rows = [
  row('`--version`', 1.8, () => ({ project: repository(), args: ['--version'] })),
  row('`hook`, on a failed command', 2.5, () => {
    const project = repository();
    let calls = 0;
    const failure = {
      hook_event_name: 'PostToolUseFailure',
      tool_name: 'Bash',
      error: 'Exit code 1\nError: no such table',
    };
    const input = () =>
      JSON.stringify({
        ...failure,
        session_id: 's',
        cwd: project.dir,
        tool_use_id: `call-${++calls}`,
        tool_input: { command: 'npm test' },
      });
    return { project, args: ['hook'], input };
  }),
  row('`runs list` over 1,000 Runs', 4, async () => {
    const { project, runId, records } = await projectWithRun();
    for (const id of numbered(999, (index) => runId.slice(0, -4) + index.toString(16).padStart(4, '0')))
      writeJournal(project, id, records);
    return { project, args: ['runs', 'list', '--state', 'all'] };
  }),
  // Each Run is a job of its own. The newest five wait as branches, and the others were merged and deleted.
  row('`status` over 1,000 Runs', 4, async () => {
    const project = repository({ '.roundfixrc.yml': 'defaults: {verification: "true"}' });
    project.agent('date +%N > job.txt; echo "It is done, with one caveat."');
    for (const request of numbered(5, (index) => `Do job ${index}`)) await timeRoundfix(project, ['do', request]);
    const [runId] = project.sh('ls .roundfix/runs').split('\n');
    const journal = project.read(`.roundfix/runs/${runId}/journal.jsonl`);
    const [, jobId] = /"do:(\w+)"/.exec(journal);
    for (const suffix of numbered(995, (index) => index.toString(16).padStart(6, '0'))) {
      const lines = journal.replaceAll(jobId, suffix).trimEnd().split('\n');
      writeJournal(
        project,
        `run_20200101T000000Z_0000000000${suffix}`,
        lines.map((line) => JSON.parse(line)),
      );
    }
    return { project, args: ['status'] };
  }),
];
