import { Command, Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { ConfigureOutcome } from '../../views/profiles.ts';
import type { ProfilePlan, ProfileRequest } from '../../workflows/setup/profiles/configure.ts';
import { ReportingCommand } from '../command.ts';

const USAGE = 'roundfix profiles configure --scope user|project (--agent <name> | --file <yaml> | --remove <category>)';
const EXIT_CODES: Record<ConfigureOutcome, number> = { applied: 0, unchanged: 0, 'dry-run': 0, declined: 1, failed: 2 };

export class ProfilesConfigureCommand extends ReportingCommand {
  static override paths = [['profiles', 'configure']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Prove profiles, then write them into a config',
    details: 'Each category that is named is replaced whole. The rest of the file, and its comments, stay.',
    examples: [
      ['Prefer Codex, then Claude', '$0 profiles configure --scope user --agent codex --fallback claude --yes'],
      ['Preview profiles from a file', '$0 profiles configure --scope project --file profiles.yml --dry-run'],
    ],
  });

  scope = Option.String('--scope', { description: 'project (.roundfixrc.yml) or user (~/.roundfix/config.yml)' });
  file = Option.String('--file', { description: 'A YAML file with whole profiles, written as in a config' });
  category = Option.String('--category', { description: 'The category that --agent is for; general by default' });
  agent = Option.String('--agent', { description: 'The preferred agent' });
  model = Option.String('--model', { description: 'Its model' });
  effort = Option.String('--reasoning-effort', { description: 'Its reasoning effort' });
  fallbacks = Option.Array('--fallback', [], { description: 'An agent to try next; may be repeated' });
  remove = Option.Array('--remove', [], { description: "Remove this category's profile; may be repeated" });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Prove and show the change, and write nothing' });
  yes = Option.Boolean('-y,--yes', false, { description: 'Write without asking' });

  protected async perform(invocation: Invocation): Promise<number> {
    const request = this.request();
    const { applyProfiles, planProfiles } = await import('../../workflows/setup/profiles/configure.ts');
    const { outcomeView, planView, proofRecords } = await import('../../views/profiles.ts');
    const plan = await planProfiles(invocation, request);
    if (!this.wantsJson) this.print(planView(plan));
    const status = await this.decide(plan);
    if (status === 'applied') await applyProfiles(plan);

    const { path, replaced, removed, diff } = plan;
    const facts = { status, scope: request.scope, path, replaced, removed, diff, proofs: proofRecords(plan.proofs) };
    this.report({ schema: 'roundfix/profiles-configure/v1', ...facts }, () => outcomeView(status, plan));
    return EXIT_CODES[status];
  }

  private request(): ProfileRequest {
    const { scope, file, category, agent, model, effort, fallbacks, remove } = this;
    const misuse = (message: string): RoundfixError => new RoundfixError('usage', message, { hint: USAGE });
    if (scope !== 'user' && scope !== 'project') throw misuse('--scope must be user or project');
    if (!agent && (category || model || effort || fallbacks.length > 0)) throw misuse('--agent is missing');
    if (!agent && file === undefined && remove.length === 0) throw misuse('nothing to set or remove');
    if (!agent) return { scope, file, remove };
    const selections = [{ agent, model, effort }, ...fallbacks.map((name) => ({ agent: name }))];
    return { scope, file, remove, typed: { category: category ?? 'general', selections } };
  }

  private async decide({ proofs, diff, path }: ProfilePlan): Promise<ConfigureOutcome> {
    if (proofs.some(({ status }) => status !== 'ok')) return 'failed';
    if (diff === '') return 'unchanged';
    if (this.dryRun) return 'dry-run';
    const { askYesOrNo, canAsk } = await import('../../views/ask.ts');
    return this.yes || (canAsk(this.context) && (await askYesOrNo(this.context, `Write ${path}?`)))
      ? 'applied'
      : 'declined';
  }
}
