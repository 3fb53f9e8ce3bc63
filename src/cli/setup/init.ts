import { Command, Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

const REPAIR_QUESTION = 'When the hook sees an agent stuck on one error, what should Roundfix do?';
const STOP_QUESTION = "Judge Claude Code's changes with your checks whenever it stops (hook.judge_on_stop)?";
const REPAIR_MODES = [
  { value: 'ask', hint: 'say so, and wait for `roundfix repair --approve`' },
  { value: 'auto-propose', hint: 'pay for one repair, and hold its patch for you' },
  { value: 'off', hint: 'give hints only' },
];

export class InitCommand extends ReportingCommand {
  static override paths = [['init']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Find the check and the agents, and write a short config',
    details: 'With --ci, --hooks or --schema, a config that already exists is left as it is.',
    examples: [
      ['Set up this repository', '$0 init'],
      ['Add the GitHub Actions workflows and the Claude Code hook', '$0 init --ci --hooks'],
    ],
  });

  scope = Option.String('--scope', 'project', {
    description: 'project (.roundfixrc.yml) or user (~/.roundfix/config.yml)',
  });
  force = Option.Boolean('--force', false, { description: 'Replace the config, or with --ci the workflows' });
  yes = Option.Boolean('-y,--yes,--no-input', false, { description: 'Ask nothing' });
  ci = Option.Boolean('--ci', false, { description: 'Add the GitHub Actions workflows' });
  hooks = Option.Boolean('--hooks', false, { description: 'Register `roundfix hook` in .claude/settings.json' });
  schema = Option.Boolean('--schema', false, { description: 'Write the JSON Schema for editors, as in a new clone' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { scope, force, ci, hooks, schema, context } = this;
    if ((scope !== 'project' && scope !== 'user') || (scope === 'user' && ci)) {
      const problem = scope === 'user' ? '--ci is for a project' : `unknown scope "${scope}"`;
      throw new RoundfixError('usage', problem, { hint: 'roundfix init [--ci], or roundfix init --scope user' });
    }
    const { init } = await import('../../workflows/setup/init.ts');
    const { initView } = await import('../../views/init.ts');
    const { askToChoose, askYesOrNo, canAsk } = await import('../../views/ask.ts');
    const mayAsk = !this.yes && canAsk(context);
    const agrees = async (question: string): Promise<boolean> => mayAsk && askYesOrNo(context, question);
    const report = await init(invocation, {
      scope,
      force,
      ci,
      hooks,
      schema,
      askRepairMode: async (suggested) =>
        mayAsk ? askToChoose(context, REPAIR_QUESTION, REPAIR_MODES, suggested) : suggested,
      askAutofix: (formatter) =>
        agrees(`Run \`${formatter}\` on each proposal before it is judged (verification.autofix)?`),
      askCiCheck: (command) => agrees(`Your CI runs \`${command}\`. Judge each change with it too?`),
      askJudgeOnStop: async () => (mayAsk ? agrees(STOP_QUESTION) : undefined),
    });
    this.report(report, () => initView(report));
    return 0;
  }
}
