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
];
