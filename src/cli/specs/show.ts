import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SpecShowCommand extends ReportingCommand {
  static override paths = [['spec', 'show']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: "Print a Spec's Task graph with its statuses",
    examples: [
      ['See where a Spec stands', '$0 spec show user-auth'],
      ['Draw it', '$0 spec show user-auth --mermaid'],
      ['Feed a GitHub Actions matrix', '$0 spec show user-auth --ready --format matrix'],
    ],
  });

  slug = Option.String({ name: 'slug' });
  override format = Option.String('--format', 'text', { description: 'text, json, mermaid or matrix' });
  mermaid = Option.Boolean('--mermaid', false, { description: 'Draw the graph as a Mermaid flowchart' });
  ready = Option.Boolean('--ready', false, { description: 'Only the unfinished Tasks whose needs are completed' });

  protected override get formats(): string[] {
    return ['text', 'json', 'mermaid', 'matrix'];
  }

  protected async perform(invocation: Invocation): Promise<number> {
    const { showSpec } = await import('../../workflows/specs/show.ts');
    const { matrixView, mermaidView, specDocument, specView } = await import('../../views/spec-show.ts');
    const shown = await showSpec(invocation, this.slug, this.ready);
    const view =
      this.mermaid || this.format === 'mermaid' ? mermaidView : this.format === 'matrix' ? matrixView : specView;
    this.report(specDocument(shown), () => view(shown));
    return 0;
  }
}
