import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { RepairRequest } from '../../workflows/repair/repair.ts';
import { AgentCommand, bestOfOption } from '../agent-command.ts';
import { wholeNumber } from '../flag-values.ts';

const EXIT_CODES = { held: 0, green: 0, failed: 2, flaky: 4 };
const COULD_NOT_START = 3;
const PATCH_ACTIONS = ['apply', 'list', 'show', 'discard'] as const;

export class RepairCommand extends AgentCommand {
  static override paths = [['repair']];
  static override usage = Command.Usage({
    category: 'Repair',
    description: 'Turn a red check into a judged patch, without touching your tree',
    details: `
      The check, the agent and the gate all run in a copy of your project. An accepted fix is held as a patch
      until you run \`roundfix repair --apply\`. With --apply, --show or --discard, a patch's name picks that one in place of the newest.

      Exits 0 when a patch is held or the check is green, 2 when the repair failed, 3 when it could not start, and 4
      when two runs of the check disagree.
    `,
    examples: [
      ['Have an agent mend the tests', '$0 repair'],
      ['Mend one check of a sub-package', '$0 repair packages/api --cmd "npm run lint"'],
      ['Find and undo what broke it, with no agent', '$0 repair --bisect'],
      ['Apply the held patch', '$0 repair --apply'],
    ],
  });

  dir = Option.String({ name: 'dir', required: false });
  cmd = Option.String('--cmd', { description: 'The check to turn green' });
  timeout = Option.String('--timeout', '240', { description: 'Seconds that the agent may take for a turn' });
  checkTimeout = Option.String('--check-timeout', { description: 'Seconds that one run of the check may take' });
  turns = Option.String('--turns', '1', { description: '2 gives the agent a second turn, with the verdict' });
  override bestOf = bestOfOption();
  bisect = Option.Boolean('--bisect', false, {
    description: 'Revert the hunks that broke it; with --agent, hint them',
  });
  maxChecks = Option.String('--max-checks', '60', { description: 'The most check runs that --bisect may search with' });
  acceptTestChanges = Option.Boolean('--accept-test-changes', false, {
    description: 'Let the fix change existing tests; one that rests on that is UNVERIFIED',
  });
  approve = Option.Boolean('--approve', false, { description: 'Run the repair that the hook asked about' });
  apply = Option.Boolean('--apply', false, { description: 'Apply the newest held patch, all or nothing' });
  list = Option.Boolean('--list', false, { description: 'List held patches and rejected proposals' });
  show = Option.Boolean('--show', false, { description: 'Print the newest held patch' });
  discard = Option.Boolean('--discard', false, { description: 'Delete the newest held patch' });

  protected override exitCodeFor({ kind }: RoundfixError): number {
    return kind === 'interrupted' ? 130 : kind === 'failed' ? EXIT_CODES.failed : COULD_NOT_START;
  }

  protected override get startsAgent(): boolean {
    return !this.bisect || (this.agent ?? this.agentCommand ?? this.bestOf) !== undefined;
  }

  protected override async perform(invocation: Invocation): Promise<number> {
    const [action, another] = PATCH_ACTIONS.filter((name) => this[name]);
    if (!action) return super.perform(invocation);
    const rival = another ?? (['bisect', 'approve', 'cmd', 'agent', 'bestOf'] as const).find((name) => this[name]);
    if (rival) throw usageError(`--${action} cannot be combined with --${rival.replace('Of', '-of')}`);

    const { PatchStore } = await import('../../workflows/repair/manage.ts');
    const view = await import('../../views/held-patches.ts');
    const patches = await PatchStore.open(invocation, this.dir);
    const { document, text } =
      action === 'list'
        ? view.patchListReport(patches.list(), this.context.cwd)
        : action === 'show'
          ? view.patchReport(patches.show(this.wantsJson), this.context)
          : view.patchActionReport(action, await patches[action](), this.context.cwd);
    if (action === 'show') this.reportAsIs(document, () => text);
    else this.report(document, () => text);
    return 0;
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const request = this.request();
    const { repair } = await import('../../workflows/repair/repair.ts');
    const { repairDocument, repairView } = await import('../../views/repair.ts');
    const result = await repair(invocation, request);
    this.reportAsIs(repairDocument(result), () => repairView(result, this.context, this.dir));
    return EXIT_CODES[result.outcome];
  }

  private request(): RepairRequest {
    const { dir, cmd, turns, checkTimeout, approve, acceptTestChanges } = this;
    if (cmd?.trim() === '') throw usageError('--cmd needs a command');
    if (turns !== '1' && turns !== '2') throw usageError(`--turns must be 1 or 2, not "${turns}"`);
    const maxChecks = wholeNumber('--max-checks', this.maxChecks);
    return {
      dir,
      command: cmd,
      turns: turns === '2' ? 2 : 1,
      timeoutMs: milliseconds('--timeout', this.timeout),
      checkTimeoutMs: checkTimeout === undefined ? undefined : milliseconds('--check-timeout', checkTimeout),
      bisect: this.bisect ? { maxChecks } : undefined,
      approve,
      acceptTestChanges,
    };
  }
}

function milliseconds(flag: string, seconds: string): number {
  if (/^\d+(\.\d+)?$/.test(seconds) && Number(seconds) > 0) return Math.ceil(Number(seconds) * 1000);
  throw usageError(`${flag} must be a number of seconds above 0, not "${seconds}"`);
}

function usageError(message: string): RoundfixError {
  return new RoundfixError('usage', message, { hint: 'See `roundfix repair --help`.' });
}
