import { Option } from 'clipanion';
import { RoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { RunCommand } from './run-command.ts';

const MOST_PROPOSALS = 8;

/** For a command whose work can be tried several times over: `override bestOf = bestOfOption()`. */
export function bestOfOption(): string | undefined {
  return Option.String('--best-of', {
    description: 'Make this many proposals, or one by each of these agents (a,b,c), and let the gate choose',
  });
}

function readBestOf(written: string): (string | undefined)[] {
  const names = written.split(',').map((name) => name.trim());
  const count = /^[-+\d.]+$/.test(written) ? Number(written) : names.length;
  if (!Number.isInteger(count) || count < 1 || count > MOST_PROPOSALS || names.includes('')) {
    throw new RoundfixError(
      'usage',
      `--best-of takes a number up to ${MOST_PROPOSALS} or as many agents, not "${written}"`,
      {
        hint: 'Write it as --best-of 3, or --best-of claude,codex.',
      },
    );
  }
  return /^\+?[\d.]+$/.test(written) ? Array.from({ length: count }) : names;
}

/** A command that may start an agent. */
export abstract class AgentCommand extends RunCommand {
  agent = Option.String('--agent', { description: 'The agent to use, in place of the profiles' });
  model = Option.String('--model', { description: "The agent's model" });
  effort = Option.String('--reasoning-effort', { description: "The model's reasoning effort" });
  agentCommand = Option.String('--agent-command', { description: 'The command line that starts the agent' });
  fullAccess = Option.Boolean('--agent-full-access', false, { description: "Turn off the agent's own sandbox" });
  bestOf: string | undefined;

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
    const bestOf = this.bestOf === undefined ? undefined : readBestOf(this.bestOf);
    const agent = this.agentAmong(bestOf);
    return super.perform({
      ...invocation,
      choice: { agent, model: this.model, effort: this.effort, command: this.agentCommand, bestOf },
      fullAccess: this.fullAccess,
    });
  }

  /** The agent that --model, --reasoning-effort and --agent-command are meant for, where one is named. */
  private agentAmong(bestOf: readonly (string | undefined)[] = []): string | undefined {
    if (bestOf.length === 1) return bestOf[0] ?? this.agent;
    if (this.agent !== undefined || (this.model ?? this.effort ?? this.agentCommand) === undefined) return this.agent;
    if (new Set(bestOf).size <= 1) return bestOf[0];
    throw new RoundfixError('usage', 'a model, an effort or a command is for one agent, and --best-of names several', {
      hint: 'Say which with --agent, or set runtimes.<agent>.model and reasoning_effort in .roundfixrc.yml.',
    });
  }
}
