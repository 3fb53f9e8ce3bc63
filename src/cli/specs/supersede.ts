import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SupersedeCommand extends ReportingCommand {
  static override paths = [['supersede']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'Record that one Spec gives way to another',
    examples: [['Replace a Spec', '$0 supersede --spec user-auth --by sso --reason "Sign-in moves to SSO"']],
  });

  spec = Option.String('--spec', { required: true, description: 'The Spec that gives way' });
  by = Option.String('--by', { required: true, description: 'The Spec that replaces it, active or archived' });
  reason = Option.String('--reason', { required: true, description: 'Why' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { supersedeSpec } = await import('../../workflows/specs/supersede.ts');
    const { spec, by, reason } = this;
    const path = await supersedeSpec(invocation, { spec, by, reason });
    this.report({ schema: 'roundfix-supersede/v1', spec, by, reason, path }, () => `superseded ${spec} by ${by}`);
    return 0;
  }
}
