import { Option } from 'clipanion';
import type { RunInvocation } from '../engine/run.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { ReportingCommand } from './command.ts';

/** A command that may start an agent. */
export abstract class AgentCommand extends ReportingCommand {
  agent = Option.String('--agent', { description: 'The agent to use, in place of the profiles' });
  model = Option.String('--model', { description: "The agent's model" });
  effort = Option.String('--reasoning-effort', { description: "The model's reasoning effort" });
  agentCommand = Option.String('--agent-command', { description: 'The command line that starts the agent' });
  fullAccess = Option.Boolean('--agent-full-access', false, { description: "Turn off the agent's own sandbox" });
  agentConsole = Option.Boolean('--agent-console', true, { description: 'Show what agents read, edit and run' });
  // These commands never ask a question, so scripts that pass either flag get what they mean.
  interactive = Option.Boolean('--interactive', false, { hidden: true });
  input = Option.Boolean('--input', true, { hidden: true });

  /** Calls one workflow, which it imports lazily, and returns the exit code. */
  protected abstract conduct(invocation: RunInvocation): Promise<number>;

  /** False where the flags ask for something that needs no agent, such as a preview. */
  protected get startsAgent(): boolean {
    return true;
  }

  protected async perform(invocation: Invocation): Promise<number> {
    const outer = invocation.env.ROUNDFIX_RUN_ID;
    if (outer && this.startsAgent) {
      throw new RoundfixError(
        'preflight',
        `this is inside ${outer} (ROUNDFIX_RUN_ID is set), and an agent may not start agents`,
        {
          hint: 'Do the assigned work, and leave the rest to that Run.',
        },
      );
    }
    const { showProgress } = await import('../views/progress.ts');
    const progress = await showProgress(this.context.stderr, invocation.env, { activity: this.agentConsole });
    return this.conduct({
      ...invocation,
      choice: { agent: this.agent, model: this.model, effort: this.effort, command: this.agentCommand },
      fullAccess: this.fullAccess,
      watch: () => progress,
    });
  }
}
