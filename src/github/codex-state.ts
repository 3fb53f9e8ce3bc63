import * as v from 'valibot';
import { hiddenComments } from './findings/markup.ts';

/** One of Codex's reviews, as its summary comment tells. That comment is all that a review without findings leaves. */
interface CodexReview {
  /** Maybe only its first characters. */
  commit: string;
  /** Such as `running`, `completed` or `failed`. */
  status: string;
  hasFindings: boolean;
}

const STATE_PREFIX = 'codex-review-state:v1';
const Entry = v.object({
  commit_sha: v.pipe(v.string(), v.minLength(7)),
  status: v.string(),
  has_unresolved_findings: v.nullish(v.boolean()),
});
const State = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.fallback(v.nullable(Entry), null)));
const TABLE_ROW = /^\|[^|\n]*\*\*Code Review\*\*[^|\n]*\|[^|*\n]*\*\*(\w+)\*\*[^|\n]*\| *`([0-9a-f]{7,40})`/m;

/** By kind, such as `code_review`. Older comments have only the table, and no hidden state. */
export function codexReviews(body: string): Map<string, CodexReview> {
  const hidden = hiddenComments(body);
  const state = v.safeParse(State, hidden.find((text) => text.startsWith(STATE_PREFIX))?.slice(STATE_PREFIX.length));
  const reviews = new Map<string, CodexReview>();
  const [, status, commit] = (hidden.includes('codex-pull-request-review-summary') && TABLE_ROW.exec(body)) || [];
  if (status && commit) reviews.set('code_review', { commit, status: status.toLowerCase(), hasFindings: false });
  for (const [kind, entry] of Object.entries(state.success ? state.output : {})) {
    if (!entry) continue;
    reviews.set(kind, {
      commit: entry.commit_sha,
      status: entry.status,
      hasFindings: entry.has_unresolved_findings === true,
    });
  }
  return reviews;
}
