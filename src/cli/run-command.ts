import { Option } from 'clipanion';
import type { RunInvocation, RunObserver } from '../engine/run.ts';
import type { JournalRecord } from '../journal/events.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { oneLine } from '../system/text.ts';
import type { DetachedRun } from '../views/detached.ts';
import { errorView } from '../views/error.ts';
import type { RunConsole } from '../views/run-console.ts';
import { ReportingCommand } from './command.ts';
import { withFlags } from './command-line.ts';

/** A Run's first checks may still refuse it. The parent of a detached one waits this long for them, at most. */
const ENTRY_GRACE_MS = 5000;

/** A command that may make a Run: it shows progress, keeps a Console Log, and can be detached. */
export abstract class RunCommand extends ReportingCommand {
  detach = Option.Boolean('--detach', false, { description: 'Leave the Run going in the background' });
  agentConsole = Option.Boolean('--agent-console', true, { description: 'Show what agents read, edit and run' });
  // Scripts pass these. The one question that `--no-input` keeps from being asked is which Spec to implement.
  interactive = Option.Boolean('--interactive', false, { hidden: true });
  input = Option.Boolean('--input', true, { hidden: true });

  /** What to do next, where the command knows better than its last Run's ending. */
  protected next: string | undefined;
  private console: RunConsole | undefined;
  private readonly notices = new Set<string>();

  /** Calls one workflow, which it imports lazily, and returns the exit code. */
  protected abstract conduct(invocation: RunInvocation): Promise<number>;

  protected async perform(invocation: RunInvocation): Promise<number> {
    if (this.detach) return this.goToBackground(invocation);
    const { showProgress } = await import('../views/progress.ts');
    const { RunConsole } = await import('../views/run-console.ts');
    const { greetParent } = await import('../system/detach.ts');
    const console = new RunConsole(await showProgress(this.context.stderr, invocation.env), this.agentConsole);
    this.console = console;
    const finish = new (await import('../views/finish-line.ts')).FinishLine();
    const { args, cwd, resumes } = this.context;
    try {
      const code = await this.conduct({
        ...invocation,
        command: resumes ?? { args, cwd },
        waitsTurn: resumes !== undefined,
        watch: (runId, files) => {
          console.logTo(files.console);
          return observer([console, finish, { observe: (record) => this.keepNotice(record) }], () =>
            greetParent({ runId, consoleLog: files.console } satisfies DetachedRun),
          );
        },
      });
      for (const line of finish.lines(this.next ?? (resumes && '`roundfix status` shows what waits now.')))
        this.note(line);
      return code;
    } catch (error) {
      // The error names the next step.
      for (const line of finish.lines('')) this.note(line);
      throw error;
    } finally {
      console.close();
    }
  }

  private keepNotice(record: JournalRecord): void {
    if (record.type === 'note' && record.notice) this.notices.add(record.text);
  }

  protected override reportAsIs(document: object, text: () => string): void {
    const notices = [...this.notices];
    const lines = notices.map((notice) => `note: ${oneLine(notice, 4000)}`);
    super.reportAsIs(notices.length > 0 ? { ...document, notices } : document, () => [text(), ...lines].join('\n'));
  }

  protected override printAsIs(text: string): void {
    this.console?.makeWayFor(text);
    super.printAsIs(text);
  }

  protected override note(text: string): void {
    if (this.console) this.console.note(text);
    else super.note(text);
  }

  override fail(error: RoundfixError): number {
    this.console?.makeWayFor(errorView(error, false));
    return super.fail(error);
  }

  private async goToBackground({ cwd, env, signal }: Invocation): Promise<number> {
    if (this.interactive) {
      throw new RoundfixError('usage', '--detach cannot be combined with --interactive', { hint: 'Pass one of them.' });
    }
    const { handOver } = await import('../system/detach.ts');
    const { detachedView } = await import('../views/detached.ts');
    const args = withFlags(this.context.args, '--no-detach');
    const handover = await handOver<DetachedRun>({ args, cwd, env }, this.context, signal);
    if (handover.kind === 'exited') return handover.code;
    this.report({ schema: 'roundfix/detached/v1', ...handover.greeting }, () => detachedView(handover.greeting));
    this.note('next: `roundfix status` shows how it is going, and how it has ended.');
    return 0;
  }
}

/** Calls `underWay` once the Run is past the point at which it could be refused. */
function observer(followers: readonly Pick<RunObserver, 'observe'>[], underWay: () => void): RunObserver {
  const grace = setTimeout(underWay, ENTRY_GRACE_MS).unref();
  return {
    observe(record) {
      for (const follower of followers) follower.observe(record);
      const hasEnded = record.type === 'run-ended' && record.outcome !== 'Failed';
      if (record.type === 'item-started' || record.type === 'queued' || hasEnded) underWay();
    },
    close: () => clearTimeout(grace),
  };
}
