import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SpecAuditCommand extends ReportingCommand {
  static override paths = [['spec', 'audit']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: "Find a closed Spec's leftover branches and undelivered work",
    examples: [['After the merge', '$0 spec audit user-auth']],
  });

  slug = Option.String({ name: 'slug' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { auditSpec } = await import('../../workflows/specs/audit/audit.ts');
    const { auditView } = await import('../../views/spec-lifecycle.ts');
    const audit = await auditSpec(invocation, this.slug);
    this.report({ schema: 'roundfix-specaudit/v1', type: 'spec.audit', ...audit }, () => auditView(audit));
    return audit.ok ? 0 : 1;
  }
}
