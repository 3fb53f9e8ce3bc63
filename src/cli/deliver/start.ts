import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { duration, wholeNumber } from '../flag-values.ts';
import { OwnerCommand } from './owner-command.ts';

export class DeliverStartCommand extends OwnerCommand {
  static override paths = [['deliver', 'start']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Queue Specs, and take each from its Tasks to a merged pull request',
    details: `
      Each Spec is implemented, reviewed, archived, checked, pushed, opened as a pull request and, once its checks
      pass, squashed. A blocker parks that Spec, and the queue goes on. Each needs a committed authorization.
    `,
    examples: [
      ['Deliver three Specs overnight', '$0 deliver start --max-duration 8h search export billing'],
      ['Stop at the pull request, in CI', '$0 deliver start --foreground --no-merge search'],
    ],
  });

  slugs = Option.Rest({ name: 'slug', required: 1 });
  maxDuration = Option.String('--max-duration', { description: 'No agent works after this long, such as 8h' });
  maxRetries = Option.String('--max-retries', { description: 'How often each item may be retried' });
  maxTokens = Option.String('--max-tokens', { description: 'The most tokens for the whole queue' });
  noMerge = Option.Boolean('--no-merge', false, { description: 'Stop each item at its pull request' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { maxDuration, maxRetries, maxTokens } = this;
    const limits = {
      durationMs: maxDuration === undefined ? undefined : duration('--max-duration', maxDuration),
      retries: maxRetries === undefined ? undefined : wholeNumber('--max-retries', maxRetries, 0),
      tokens: maxTokens === undefined ? undefined : wholeNumber('--max-tokens', maxTokens),
    };
    const { startQueue } = await import('../../workflows/deliver/start.ts');
    const request = { names: this.slugs, merge: !this.noMerge, foreground: this.foreground, ...limits };
    const continuing = await startQueue(invocation, request);
    const text = continuing.map(({ slug, branch }) => `Continuing item branch ${branch} for ${slug}`).join('\n');
    return this.own(invocation, { fields: { continuing }, text });
  }
}
