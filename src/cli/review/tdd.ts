import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { AgentCommand } from '../agent-command.ts';

export class TddCommand extends AgentCommand {
  static override paths = [['tdd']];
  static override usage = Command.Usage({
    category: 'Review and TDD',
    description: "Build a feature's acceptance criteria in proven rounds of red and green",
    details: `
      The feature doc lists criteria as \`- [ ] AC-01: ...\`. They are planned once into rounds. In each, a builder writes
      tests that Roundfix sees fail and then freezes, writes the code that passes them, and may simplify it.

      A blocking question, or a round that stays red, stops it with exit 3 and no partial commit. The same command then
      continues at that round, with the plan as you have edited it.
    `,
    examples: [
      ['Plan, and stop to let you edit the plan', '$0 tdd docs/features/cart.md --plan-only'],
      ['Work every open round', '$0 tdd docs/features/cart.md --agent claude'],
    ],
  });

  doc = Option.String({ name: 'feature-doc' });
  planOnly = Option.Boolean('--plan-only', false, { description: 'Stop once there is a plan' });
  fresh = Option.Boolean('--fresh', false, { description: 'Start the unfinished round over, without its kept work' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { tdd } = await import('../../workflows/tdd/tdd.ts');
    const { tddDocument, tddView } = await import('../../views/tdd.ts');
    const { doc, planOnly, fresh } = this;
    const result = await tdd({ doc, planOnly, fresh }, invocation);
    this.report(tddDocument(result), () => tddView(result));
    this.next = result.next;
    if (!result.error) return 0;
    // An unresolved round is a question for a person, whether its builder asked one or could not turn it green.
    return result.outcome === 'Unresolved' ? 3 : this.exitCodeFor(result.error);
  }
}
