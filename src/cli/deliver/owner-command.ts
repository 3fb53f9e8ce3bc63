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

  protected async own(invocation: RunInvocation): Promise<number> {
    const { ownerView, statusView } = await import('../../views/delivery.ts');
    if (this.foreground) {
      const status = await (await import('../../workflows/deliver/work-queue.ts')).workQueue(invocation);
      this.report({ schema: 'roundfix/deliver-status/v1', ...status }, () => statusView(status));
      return EXIT_CODES[(await import('../../workflows/deliver/status.ts')).standingOf(status)];
    }
    const { detachOwner } = await import('../../workflows/deliver/owner.ts');
    const owner = await detachOwner(invocation, this.agentFlags());
    this.report({ schema: 'roundfix/deliver-owner/v1', ...owner }, () => ownerView(owner));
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
