import { Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import type { RoundfixError } from '../../system/errors.ts';
import { AgentCommand } from '../agent-command.ts';

const EXIT_CODES = { delivered: 0, blocked: 1, held: 3 };

/** A command that gives the Delivery Queue an owner: a process in the background, or this one. */
export abstract class OwnerCommand extends AgentCommand {
  foreground = Option.Boolean('--foreground', false, { description: 'Work the queue in this process, as CI needs' });

  protected override exitCodeFor(error: RoundfixError): number {
    return error.kind === 'interrupted' ? super.exitCodeFor(error) : 2;
  }

  /** `earlier` is what the command has to say of itself: more fields for the JSON document, and lines for the text. */
  protected async own(invocation: RunInvocation, earlier: { fields?: object; text?: string } = {}): Promise<number> {
    const { ownerView, statusView } = await import('../../views/delivery.ts');
    if (!this.wantsJson) this.print(earlier.text ?? '');
    if (this.foreground) {
      const { workQueue } = await import('../../workflows/deliver/work-queue.ts');
      const { standingOf } = await import('../../workflows/deliver/status.ts');
      const status = await workQueue(invocation);
      this.report({ schema: 'roundfix/deliver-status/v1', ...status, ...earlier.fields }, () => statusView(status));
      return EXIT_CODES[standingOf(status)];
    }
    const { ensureOwner } = await import('../../workflows/deliver/owner.ts');
    const owner = await ensureOwner(invocation, this.agentFlags());
    this.report({ schema: 'roundfix/deliver-owner/v1', ...owner, ...earlier.fields }, () => ownerView(owner));
    return 0;
  }

  private agentFlags(): string[] {
    const values = {
      agent: this.agent,
      model: this.model,
      'reasoning-effort': this.effort,
      'agent-command': this.agentCommand,
    };
    const given = Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
    return [...given, ...(this.fullAccess ? ['--agent-full-access'] : [])];
  }
}
