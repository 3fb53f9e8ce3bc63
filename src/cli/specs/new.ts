import { Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { AgentCommand } from '../agent-command.ts';

export class SpecNewCommand extends AgentCommand {
  static override paths = [['spec', 'new']];
  static override usage = AgentCommand.Usage({
    category: 'Specs',
    description: 'Start a Spec from the templates, or have an agent draft it',
    examples: [
      ['Start from the templates', '$0 spec new user-auth'],
      ['Have an agent draft it', '$0 spec new user-auth --prompt "Let users sign in by email"'],
      ['Draft it from your notes', '$0 spec new user-auth --from notes.md'],
    ],
  });

  slug = Option.String({ name: 'slug' });
  prompt = Option.String('--prompt', { description: 'The idea, for an agent to turn into a PRD and Tasks' });
  from = Option.String('--from', { description: 'A file that holds the idea' });

  protected override get startsAgent(): boolean {
    return this.prompt !== undefined || this.from !== undefined;
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { newSpecView } = await import('../../views/spec-lifecycle.ts');
    const { slug, prompt, from } = this;
    const spec = this.startsAgent
      ? await (await import('../../workflows/specs/draft.ts')).draftSpec(invocation, { slug, prompt, from })
      : await (await import('../../workflows/specs/scaffold.ts')).scaffoldSpec(invocation, slug);
    this.report({ schema: 'roundfix-spec-new/v1', ...spec }, () => newSpecView(spec));
    return 0;
  }
}
