import type { Invocation } from '../../system/invocation.ts';
import { oneLine } from '../../system/text.ts';
import { askToChoose, canAsk } from '../../views/ask.ts';
import type { CliContext } from '../command.ts';

/** Offers the Specs that have Tasks left. Undefined where there is none, or nobody to ask. */
export async function chooseSpec(context: CliContext, invocation: Invocation): Promise<string | undefined> {
  if (!canAsk(context)) return undefined;
  const { listSpecs } = await import('../../workflows/specs/list.ts');
  const open = (await listSpecs(invocation, false)).filter(({ state }) => state === 'active');
  const choices = open.map(({ slug, tasks, completed, failed }) => ({
    value: slug,
    label: oneLine(slug),
    hint: `${completed} of ${tasks} Task(s) completed${failed > 0 ? `, ${failed} failed` : ''}`,
  }));
  return choices.length > 0 ? askToChoose(context, 'Which Spec?', choices) : undefined;
}
