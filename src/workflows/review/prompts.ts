import { blocks } from '../../documents/review-finding.ts';
import { specLayoutOf } from '../../documents/spec-location.ts';
import type { Run } from '../../engine/run.ts';
import { type Commit, listCommits, subjectOf, trailerOf, trailerValues } from '../../git/commits.ts';
import { patchBetween } from '../../git/patch.ts';
import { fence, oneLine, stripControls } from '../../system/text.ts';
import { HANDOUT_FOLDER } from '../../workspace/workspace.ts';
import { findingLine } from './findings.ts';
import type { Reviewer } from './reviewers.ts';
import type { StoredReview } from './store.ts';
import { ROUND_TRAILER, type Subject } from './subject.ts';

/** What every reviewer of one round is given. */
export interface RoundBriefing {
  /** The same in every round, byte for byte, so that a provider can serve it from its cache. */
  prefix(reviewer: Reviewer): string;
  question: string;
  handouts: Record<string, string>;
}

const INLINE_PATCH_LIMIT = 48 * 1024;
const MESSAGES_LIMIT = 16 * 1024;

/** `earlier` is the review whose findings were fixed to make this subject. */
export async function briefReviewers(run: Run, subject: Subject, earlier?: StoredReview): Promise<RoundBriefing> {
  const { repository } = run.project;
  const { base, tree } = subject;
  const [purpose, whole, fix] = await Promise.all([
    purposeOf(run, subject),
    patchBetween(repository, base, tree, 'text'),
    earlier && patchBetween(repository, earlier.tree, tree, 'text'),
  ]);
  const handouts = { 'change.patch': whole.toString(), ...(fix && { 'fix.patch': fix.toString() }) };
  const question =
    earlier && fix
      ? run.rules.render('review-again', { findings: fence(accountOf(earlier)), patch: shown(fix, 'fix.patch') })
      : run.rules.render('review-first', { patch: shown(whole, 'change.patch') });
  const prefix = ({ focus }: Reviewer): string =>
    run.rules.render('review', {
      base,
      purpose,
      focus: focus.map((name) => run.rules.render(`review-focus-${name}`)).join('\n\n'),
    });
  return { prefix, question, handouts };
}

/** What the change was meant to do: the request, the Specs that its commits name, and their messages. */
export async function purposeOf({ project, config, rules }: Run, { base, head, request }: Subject): Promise<string> {
  const { repository } = project;
  const { specsRoot, archives } = specLayoutOf(repository.root, config.specs.root);
  const slugs = new Set(await trailerValues(repository, `${base}..${head}`, 'Roundfix-Spec'));
  const lines = request === undefined ? [] : [`The change was asked for in these words:\n\n${fence(request)}`];
  for (const folder of [...slugs].flatMap((slug) => [specsRoot, ...archives].map((place) => `${place}/${slug}`))) {
    if (await repository.objects.find(`${head}:${folder}`)) lines.push(`It implements the Spec in \`${folder}/\`.`);
  }
  const messages = messagesOf(await listCommits(repository, ['--no-merges', `${base}..${head}`]));
  if (messages) lines.push(rules.render('review-commits', { messages: fence(messages) }));
  return lines.join('\n\n') || 'Its purpose is not recorded: read that from the change itself.';
}

/** Fixes for earlier rounds are left out, which keeps the prefix the same; so are our verdicts, which might sway a reviewer. */
function messagesOf(commits: readonly Commit[]): string {
  const own = commits.filter(({ message }) => trailerOf(message, ROUND_TRAILER) === undefined);
  const whole = own.map(({ message }) =>
    stripControls(message)
      .replace(/^Roundfix-[\w-]+: .*\n?/gm, '')
      .trim(),
  );
  const text = whole.join('\n\n---\n');
  const subjects = whole.map((message) => oneLine(subjectOf(message), 120)).join('\n');
  return text.length > MESSAGES_LIMIT ? subjects.slice(0, MESSAGES_LIMIT) : text;
}

function shown(patch: Buffer, name: string): string {
  const place = `\`${HANDOUT_FOLDER}/${name}\``;
  if (patch.length > INLINE_PATCH_LIMIT) return `It is too long to quote here. Read it in ${place}.`;
  return `${fence(patch.toString(), 'diff')}\n\nIt is also in ${place}.`;
}

/** Each finding, and what its Review Issue says was done about it. */
function accountOf({ findings, round }: StoredReview): string {
  const entries = findings.filter(blocks).map((finding, index) => {
    const issue = round.issues.find(({ number }) => number === index + 1);
    const account = oneLine([issue?.terminalReason, issue?.triage].filter(Boolean).join(' '), 1500);
    return `${finding.id} ${findingLine(finding)}\n   ${issue?.status ?? 'pending'}: ${account}`;
  });
  return entries.join('\n');
}
