import { Command, Option } from 'clipanion';
import type { AgentChoice } from '../../agents/profiles.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { DetachedRun } from '../../views/detached.ts';
import type { Rerun } from '../../workflows/status/rerun.ts';
import { describeCommand } from '../catalog.ts';
import { withFlags } from '../command-line.ts';
import { commandsNamedBy, dispatch } from '../dispatch.ts';
import { JobCommand } from './job-command.ts';

export class AnswerCommand extends JobCommand {
  static override paths = [['answer']];
  static override usage = Command.Usage({
    category: 'Daily',
    description: "Answer an agent's question, guide it, or ask for a change",
    details: `
      Goes on with one item of \`roundfix status\`, with the agent that worked on it. On a failure the text is guidance.
      On a finished \`do\` it asks for a further commit. On a running item it is delivered in the next turn, before
      anything lands. With no text, an item that failed or was interrupted is simply taken up again, and a
      finished job that conflicts with the branch it began from has its conflict resolved.

      The report and the exit code are those of the command that began the work.
    `,
    examples: [
      ['Answer a question', '$0 answer k3x9ab "Go with option A"'],
      ['Go on after a crash, in the background', '$0 answer k3x9ab --detach'],
    ],
  });

  id = Option.String({ name: 'id' });
  text = Option.String({ name: 'text', required: false });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const text = this.text?.trim();
    if (text === '') {
      throw new RoundfixError('usage', 'the text is empty', { hint: `roundfix answer ${this.id} "<text>"` });
    }
    const { openProject } = await import('../../engine/project.ts');
    const { answer } = await import('../../workflows/status/answer.ts');
    const { greetParent } = await import('../../system/detach.ts');
    const { runFiles } = await import('../../journal/run-folder.ts');
    const project = await openProject(invocation);
    const onWait = (runId: string): void => {
      this.note(`${runId} is still at work, and cannot take this yet. Waiting for it.`);
      greetParent({ runId, consoleLog: runFiles(project.stateDir, runId).console } satisfies DetachedRun);
    };
    const step = await answer(project, { name: this.id, text, onWait }, invocation);
    if (step.kind === 'delivered') {
      const { id } = step.item;
      const said = `${id} is running. Its agent gets your message in its next turn, before anything lands.`;
      this.report({ schema: 'roundfix/answer/v1', id, outcome: 'delivered' }, () => said);
      return 0;
    }
    const named = Object.entries(invocation.choice ?? {}).filter(([, value]) => value !== undefined);
    // Another agent does not take this one's model.
    const choice: AgentChoice = { ...(this.agent === undefined && step.agent), ...Object.fromEntries(named) };
    if (step.kind === 'rerun') return this.rerun(step.rerun, choice);

    const { resumeJob } = await import('../../workflows/do/job.ts');
    const { doJob } = await import('../../workflows/do/do.ts');
    const { allowRed, acceptTestChanges, reviewerNames: reviewers } = this;
    const options = { allowRed, acceptTestChanges, review: reviewers && { reviewers } };
    return this.reportJob(await doJob(await resumeJob(step, options, { ...invocation, choice }), invocation));
  }

  /** Types the first command again, with those of our flags that it has too. */
  private async rerun(
    { command, flags }: Rerun,
    { agent, model, effort, command: line }: AgentChoice,
  ): Promise<number> {
    const { withoutFlags } = await import('../../workflows/status/rerun.ts');
    const [named] = commandsNamedBy(command.args, this.context.commands);
    const known = named ? describeCommand(named).flags.flatMap(({ names }) => names) : [];
    const ours = Object.entries({
      '--agent': agent,
      '--model': model,
      '--reasoning-effort': effort,
      '--agent-command': line,
      '--reviewers': this.reviewers,
      '--agent-full-access': this.fullAccess,
      '--allow-red': this.allowRed,
      '--accept-test-changes': this.acceptTestChanges,
      '--json': this.wantsJson,
    }).flatMap(([flag, value]) => (!value || !known.includes(flag) ? [] : value === true ? flag : `${flag}=${value}`));
    const others = this.agent === undefined ? [] : ['--agent-command'];
    const first = withoutFlags(command.args, agent ? ['--best-of', '--model', '--reasoning-effort', ...others] : []);
    const args = withFlags(first, ...flags, ...ours);
    return dispatch({ ...this.context, args, cwd: command.cwd, resumes: command });
  }
}
