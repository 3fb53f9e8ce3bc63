import { Option } from 'clipanion';
import type { FeedbackResult } from '../../workflows/feedback/conduct.ts';
import { AgentCommand } from '../agent-command.ts';
import { exitCodeOf } from './exit-code.ts';
import { targetFlags } from './target-flags.ts';

/** What `resolve` and `watch` share: their flags and their report. */
export abstract class FixingCommand extends AgentCommand {
  pr = targetFlags.pr();
  source = targetFlags.source();
  spec = targetFlags.spec();
  artifactDir = targetFlags.artifactDir();
  baseRepo = targetFlags.baseRepo();
  headRepo = targetFlags.headRepo();
  headBranch = targetFlags.headBranch();
  skipIntegrity = targetFlags.skipIntegrity();
  hold = Option.Boolean('--hold', false, { description: 'Stop at a held patch: push nothing, and reply to nobody' });

  protected async conclude(command: string, result: FeedbackResult): Promise<number> {
    const view = await import('../../views/feedback.ts');
    this.next = result.next;
    this.report(view.feedbackDocument(command, result), () => view.feedbackView(result));
    return exitCodeOf(result);
  }
}
