import { treeOf } from '../git/trees.ts';
import type { TurnEnded } from '../journal/events.ts';
import type { TurnState } from '../journal/run-state.ts';
import { Conversation } from './conversation.ts';
import { writeHandouts } from './handouts.ts';
import type { Run } from './run.ts';
import type { Assignment } from './work-item.ts';

interface Question extends Assignment {
  /** The commit that the workspace is at, and the tree that it holds where that differs. */
  base: string;
  tree?: string;
  /** What was asked before, for an agent that does not remember its session. */
  recap?: string;
}

export type AgentReply = Pick<TurnEnded, 'ending' | 'message' | 'answer' | 'agent'>;

/**
 * An agent that is asked for its word, not its work. It has a workspace of its own, and whatever it changes there is
 * thrown away. Its session goes on from question to question. Each question needs its own `key`.
 */
export class Consultant {
  private conversation: Conversation | undefined;
  private earlier: TurnState | undefined;

  constructor(private readonly run: Run) {}

  /** An answer that a Run cut short already paid for is given again, until `releaseWork` lets go of its key. */
  async ask(question: Question): Promise<AgentReply> {
    const { run } = this;
    const { base, recap } = question;
    const item = question.key ?? question.id;
    const tree = await treeOf(run.project.repository.objects, question.tree ?? base);
    const kept = await run.kept.find(item);
    const paidFor =
      kept?.proposal.base === base && kept.proposal.tree === tree && kept.turn?.ended?.ending === 'finished';
    run.checkpoint();
    run.startItem(question, paidFor ? kept.run : undefined);

    let ended: TurnEnded | undefined = paidFor ? kept.turn?.ended : undefined;
    if (ended) this.earlier = kept?.turn;
    else {
      this.conversation ??= new Conversation(run, this.earlier);
      const workspace = await this.conversation.workspace();
      await workspace.checkout({ base, tree, lenient: true });
      writeHandouts(workspace, question.handouts);
      const prompt = await question.prompt(base);
      const plan = { assignment: question, attempt: 1, purpose: 'work', base, prompt, recap, viewing: tree } as const;
      ({ ended } = await this.conversation.take(plan));
    }
    const failure = { status: 'failed', reason: 'agent-failed', why: ended.message ?? ended.ending } as const;
    run.record({ type: 'item-settled', item, ...(ended.ending === 'finished' ? { status: 'completed' } : failure) });
    return ended;
  }

  async close(): Promise<void> {
    await this.conversation?.close();
  }
}
