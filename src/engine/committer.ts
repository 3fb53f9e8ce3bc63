import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ItemRef } from '../gate/request.ts';
import type { Label } from '../gate/verdict.ts';
import { changeId } from '../git/change-id.ts';
import { commitTree } from '../git/commit-tree.ts';
import { writeSnapshot } from '../git/commits.ts';
import { commitWithHooks, type HookAnswer } from '../git/hooks.ts';
import type { Repository } from '../git/repository.ts';
import { RoundfixError } from '../system/errors.ts';
import { oneLine, threeDigits } from '../system/text.ts';
import { commitRules, ticketOf } from './commit-rules.ts';
import { acceptedMessage } from './message-hook.ts';
import { LONGEST_LINE, subjectFor } from './naming.ts';
import type { Run } from './run.ts';
import type { CommitMessage, Objection } from './work-item.ts';

/** The trailer of a commit whose repository check was run on a later tree, which it names. */
export const CHECKED_WITH = 'Roundfix-Checked-With';

/** A tree on its way to becoming a commit on `onto`. */
export interface Draft {
  onto: string;
  tree: string;
  message: string;
}

/** A workflow's message as commitlint would have it. A subject that has to be cut is given whole in the body. */
export function formatMessage(
  message: CommitMessage,
  template: string | undefined,
  ticket: string | undefined,
): string {
  const { subject, body, trailers = {} } = message;
  const whole = subjectFor(subject, template, ticket);
  const fitted = subjectFor(subject, template, ticket, LONGEST_LINE);
  const paragraphs = [fitted === whole ? '' : oneLine(subject, 1000).replace(/^\w+: /, ''), body?.trim() ?? ''];
  return withTrailers([fitted, ...paragraphs.filter(Boolean).map(wrap)].join('\n\n'), trailers);
}

export async function messageFor(run: Run, message: CommitMessage): Promise<string> {
  return formatMessage(message, run.config.commit.subject, await ticketOf(run));
}

/** Lines are broken at spaces only, so that a long address stays whole. */
function wrap(text: string): string {
  return text.replace(new RegExp(`(?=.{${LONGEST_LINE + 1}})(.{1,${LONGEST_LINE}}) +(?=\\S)`, 'g'), '$1\n');
}

/** Puts the verdict on a draft, in place of any that it had. */
export async function withVerdict(repository: Repository, draft: Draft, label: Label): Promise<Draft> {
  const trailers = {
    'Roundfix-Verdict': label,
    'Roundfix-Tree': draft.tree,
    'Roundfix-Change': await changeId(repository, draft.onto, draft.tree),
  };
  return { ...draft, message: withTrailers(draft.message, trailers) };
}

/** Gives the repository's hooks their say: the draft as they left it, or their refusal. */
export async function passHooks(run: Run, draft: Draft, { batch, attempt }: ItemRef): Promise<Draft | Objection> {
  const { repository } = run.project;
  const { hooks } = await commitRules(repository);
  if (!hooks) return draft;
  const workspace = await run.workspaces.lease('check');
  try {
    await workspace.checkout({ base: draft.onto, tree: draft.tree, branch: run.setup.branch });
    const limits = { timeoutMs: run.config.verification.timeout, signal: run.signal };
    const commit = (message: string): Promise<HookAnswer> =>
      commitWithHooks(repository, { workspace, hooks, ...draft, message, ...limits });
    let answer = await commit(draft.message);
    const message = answer.kind === 'passed' ? draft.message : await acceptedMessage(run, workspace, draft.message);
    if (message !== draft.message) answer = await commit(message);
    if (answer.kind === 'passed') return { ...draft, tree: answer.tree, message: answer.message };

    const folder = join(run.files.folder, 'verification');
    const log = join(folder, `batch-${threeDigits(batch)}-attempt-${attempt}-hook.log`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(log, `${answer.output}\n`);
    const why = `a commit hook refused the work: ${oneLine(answer.output.slice(-200)) || 'it printed nothing'}`;
    return {
      reason: 'hook-refused',
      why,
      feedback: true,
      evidence: [{ command: 'git commit', exitCode: answer.code, log }],
    };
  } finally {
    workspace.release();
  }
}

export async function commitDraft(repository: Repository, { onto, tree, message }: Draft): Promise<string> {
  const { sign } = await commitRules(repository);
  return commitTree(repository, { tree, parent: onto, message, sign });
}

/** Commits documents that no agent wrote, such as the user's own Spec, exactly as they are. Hooks may still refuse. */
export async function commitUnjudged(
  run: Run,
  parent: string | undefined,
  tree: string,
  message: CommitMessage,
): Promise<string> {
  const { repository } = run.project;
  const { objects } = repository;
  const onto = parent ?? (await writeSnapshot(objects, await objects.write('tree', ''), [], 'empty'));
  const draft = await passHooks(
    run,
    { onto, tree, message: await messageFor(run, message) },
    { item: '', batch: 0, attempt: 0 },
  );
  if ('reason' in draft) {
    throw new RoundfixError('preflight', `"${message.subject}" could not be committed: ${draft.why}`, {
      hint: `Mend what ${draft.evidence?.[0]?.log} says, then run the same command again.`,
    });
  }
  return commitTree(repository, { tree, parent, message: draft.message, sign: (await commitRules(repository)).sign });
}

/** Trailers join the message's last paragraph where that is made of trailers already. */
function withTrailers(message: string, trailers: Readonly<Record<string, string>>): string {
  const keys = Object.keys(trailers);
  const lines = message
    .split('\n')
    .filter((line, index) => index === 0 || !keys.some((key) => line.startsWith(`${key}:`)));
  const text = lines.join('\n').trimEnd();
  const [, ...paragraphs] = text.split('\n\n');
  const endsInTrailers = paragraphs
    .at(-1)
    ?.split('\n')
    .every((line) => /^[\w-]+: /.test(line));
  const added = Object.entries(trailers).map(([key, value]) => `${key}: ${oneLine(value)}\n`);
  return `${text}\n${endsInTrailers || added.length === 0 ? '' : '\n'}${added.join('')}`;
}
