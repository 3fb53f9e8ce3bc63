import { Option } from 'clipanion';
import { RoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { RunCommand } from './run-command.ts';

/** A command that may start an agent. */
export abstract class AgentCommand extends RunCommand {
  agent = Option.String('--agent', { description: 'The agent to use, in place of the profiles' });
  model = Option.String('--model', { description: "The agent's model" });
  effort = Option.String('--reasoning-effort', { description: "The model's reasoning effort" });
  agentCommand = Option.String('--agent-command', { description: 'The command line that starts the agent' });
  fullAccess = Option.Boolean('--agent-full-access', false, { description: "Turn off the agent's own sandbox" });

  /** False where the flags ask for something that needs no agent, such as a preview. */
  protected get startsAgent(): boolean {
    return true;
  }

  protected override async perform(invocation: Invocation): Promise<number> {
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
    return super.perform({
      ...invocation,
      choice: { agent: this.agent, model: this.model, effort: this.effort, command: this.agentCommand },
      fullAccess: this.fullAccess,
    });
  }
}
