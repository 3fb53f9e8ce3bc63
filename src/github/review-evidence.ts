import type { Members } from './access.ts';
import type { GitHubApi } from './api.ts';
import { type Check, readChecks } from './checks.ts';
import { codexReviews } from './codex-state.ts';
import { findOwn } from './comments.ts';
import type { Discussion, Review } from './discussion.ts';
import type { Source } from './findings/collect.ts';
import { hiddenComments, mask } from './findings/markup.ts';
import { READ_PULLS } from './pull-requests.ts';
import { BOT_NAMES, type BotName, botOf, botOfCheck, botWithLogin, REVIEW_BOTS } from './review-bots.ts';

/** What shows that one exact commit was reviewed, or will not be. */
export interface ReviewEvidence {
  state: 'pending' | 'reviewing' | 'reviewed' | 'verified' | 'skipped' | 'failed';
  /** Where it was seen. A `notice` is edited in place, and may be about an earlier head. */
  kind?: 'review' | 'check' | 'comment' | 'reaction' | 'notice';
  why: string;
}

interface EvidenceRequest {
  api: GitHubApi;
  pr: number;
  head: string;
  discussion: Discussion;
  members: Members;
}

const PENDING: ReviewEvidence = { state: 'pending', why: 'no review of this head has begun' };
const PRECEDENCE = ['reviewing', 'skipped', 'failed', 'verified', 'reviewed'];
const NOT_REVIEWED = /skip|rate.?limit|limit reached|pause|quota|usage limit/i;
const REFUSAL =
  /(wasn't|was not|unable to|not able to)( able to)? review|reached (your|their)[\w ]{0,30}(quota|limit)/i;
const NOTICE = /^This is an auto-generated comment: (skip review|rate limited|review paused) by coderabbit\.ai$/;
const ALL_CLEAR =
  /No actionable comments were generated|Didn.t find any major issues|reviewed your changes and found no/i;

export const requestMarker = (head: string): string => `review-request head=${head}`;

/** Of several reviewers, one that is still at work or that gave up outweighs one that is done. */
export async function readEvidence(source: Source, request: EvidenceRequest): Promise<ReviewEvidence> {
  const bots = BOT_NAMES.filter((bot) => source === 'all' || bot === source);
  const hasChecks = bots.some((bot) => REVIEW_BOTS[bot].check);
  const { checks = [], unreadable = [] } = hasChecks ? await readChecks(request.api, request.head) : {};
  const reviews = reviewsOfHead(request);
  const all = bots.map((bot) => botEvidence(bot, request, reviews, checks));
  if (bots.includes('codex')) all.push(await codexReaction(request), ...codexSummary(request));
  for (const review of source === 'humans' || source === 'all' ? reviews : []) {
    const { author } = review;
    const isOtherBot = source === 'all' && botOf(author) === 'other' && isSubstantial(review, request.discussion);
    if (isOtherBot ? !refuses(review.body) : await request.members.has(author))
      all.push({ state: 'reviewed', kind: 'review', why: `${author?.login} reviewed` });
  }
  const found = PRECEDENCE.map((state) => all.find((evidence) => evidence.state === state)).find(Boolean);
  return (
    found ?? (unreadable[0] ? { state: 'pending', why: `no review of this head was seen; ${unreadable[0]}` } : PENDING)
  );
}

/** A reply in a thread makes an empty review too, which is no review of anything. */
function reviewsOfHead({ discussion, head }: EvidenceRequest): Review[] {
  return discussion.reviews.filter((review) => {
    const { state, commit } = review;
    if (commit?.oid !== head || state === 'PENDING' || state === 'DISMISSED') return false;
    return state !== 'COMMENTED' || isSubstantial(review, discussion);
  });
}

/** Some bots approve whatever they are shown, in no words. */
function isSubstantial({ id, body }: Review, { threads }: Discussion): boolean {
  return body.trim() !== '' || threads.some(({ comments }) => comments[0]?.pullRequestReview?.id === id);
}

function botEvidence(bot: BotName, request: EvidenceRequest, reviews: Review[], checks: Check[]): ReviewEvidence {
  const { discussion, head } = request;
  const check = checks.findLast((one) => botOfCheck(one) === bot && (!one.by || botWithLogin(one.by) === bot));
  const fromCheck = check && checkEvidence(bot, check);
  if (fromCheck?.state === 'reviewing' || fromCheck?.state === 'skipped') return fromCheck;

  const review = reviews.findLast(({ author }) => botOf(author) === bot);
  if (review && refuses(review.body)) return { state: 'skipped', kind: 'review', why: `${bot} could not review` };
  if (review)
    return { state: fromCheck?.state === 'verified' ? 'verified' : 'reviewed', kind: 'review', why: `${bot} reviewed` };

  const comments = discussion.comments.filter(({ author }) => botOf(author) === bot).map(({ body }) => body);
  const notice = comments
    .flatMap(hiddenComments)
    .map((hidden) => NOTICE.exec(hidden)?.[1])
    .find(Boolean);
  const hasSummary = bot === 'codex' && codexSummary(request).some(({ state }) => state === 'reviewed');
  if (notice || (refuses(comments.at(-1) ?? '') && !hasSummary)) {
    return { state: 'skipped', kind: 'notice', why: `${bot} says: ${notice ?? 'it cannot review'}` };
  }
  const cleared = comments.some((body) => ALL_CLEAR.test(mask(body)) && endsAt(body, head));
  return cleared ? { state: 'reviewed', kind: 'comment', why: `${bot} found nothing` } : (fromCheck ?? PENDING);
}

/** CodeRabbit's check is green for a review that it skipped, so only the words on it count. */
function checkEvidence(bot: BotName, { name, state, description }: Check): ReviewEvidence {
  const seen = { kind: 'check', why: `${name}: ${description || state}` } as const;
  if (state === 'skipped' || NOT_REVIEWED.test(description)) return { state: 'skipped', ...seen };
  if (state === 'pending') return { state: 'reviewing', ...seen };
  if (state === 'failed') return { state: 'failed', ...seen };
  const isDone = state === 'passed' && (bot !== 'coderabbit' || /review (completed?|approved)/i.test(description));
  return { state: isDone ? 'verified' : 'pending', ...seen };
}

function refuses(body: string): boolean {
  return REFUSAL.test(mask(body.slice(0, 300)));
}

/** Whether the commits that a comment says it reviewed end at `head`. */
function endsAt(body: string, head: string): boolean {
  const named = [...body.matchAll(/(?:between \w{7,40} and |reviewed commit\W{1,6})([0-9a-f]{7,40})\b/gi)];
  return named.some(([, commit = '']) => head.startsWith(commit));
}

/** A clean security review says nothing of the code review, but one that is still running is waited for. */
function codexSummary({ discussion, head }: EvidenceRequest): ReviewEvidence[] {
  const summaries = discussion.comments.filter(({ author }) => botOf(author) === 'codex');
  const reviews = summaries
    .flatMap(({ body }) => [...codexReviews(body)])
    .filter(([, { commit }]) => head.startsWith(commit));
  return reviews.map(([kind, { status }]): ReviewEvidence => {
    const seen = { kind: 'comment', why: `codex: ${kind.replace('_', ' ')} ${status}` } as const;
    if (/running|progress|queued|pending/.test(status)) return { state: 'reviewing', ...seen };
    return kind === 'code_review' ? { state: status === 'completed' ? 'reviewed' : 'failed', ...seen } : PENDING;
  });
}

/** Codex may answer with a 👍 alone. That names no commit, so it counts only after our request for this one. */
async function codexReaction({ api, pr, head, discussion }: EvidenceRequest): Promise<ReviewEvidence> {
  const request = findOwn(discussion.comments, requestMarker(head));
  if (!request) return PENDING;
  type Reaction = { content: string; created_at: string; user: { login: string } | null };
  const reactions = await api
    .list<Reaction>({ to: 'read reactions', needs: READ_PULLS }, `/issues/${pr}/reactions`)
    .catch(api.doWithout([], 'a 👍 from Codex will not be seen'));
  const approves = ({ content, created_at, user }: Reaction): boolean =>
    content === '+1' && user?.login === 'chatgpt-codex-connector[bot]' && created_at > request.createdAt;
  return reactions.some(approves) ? { state: 'reviewed', kind: 'reaction', why: 'codex found nothing' } : PENDING;
}
