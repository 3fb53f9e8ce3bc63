import { codexReviews } from '../codex-state.ts';
import type { Comment, Review } from '../discussion.ts';
import { hiddenComments, mask, withoutTags } from './markup.ts';

/** What a bot's post concludes about the pull request as a whole. */
export interface ReviewVerdict {
  asksForChanges: boolean;
  /** The words that say so. */
  words: string;
  /** Where its reasons begin in the post's body. */
  end: number;
}

/** A verdict stands out: a heading, a line that starts in bold, or one that calls itself a verdict. */
const PROMINENT =
  /^(?:#{1,6} |<h\d|<summary|<details.{0,20}<summary|[^\w\n]{0,6}(?:\*\*|(?:verdict|recommendation|decision)\b)).*/gim;
const ASKS =
  /(?<!\bno )\b(changes? (are )?(recommended|requested|required|needed)|request(s|ing)?[ _]changes|needs? (a closer look|changes|work|fixes|revision)|not (yet )?((safe|ready) (to|for) merg|approved)|do not merge|confidence score\W{1,6}[0-3]\/5)/i;
const APPROVES = /\b(approv(e|ed|al)|lgtm|looks good|(safe|ready) to merge|no changes|confidence score)\b/i;

export function verdictOf(post: Review | Comment): ReviewVerdict | undefined {
  const { body } = post;
  const state = 'state' in post ? post.state : undefined;
  if (state === 'APPROVED') return { asksForChanges: false, words: 'Approved', end: 0 };
  if (state === 'CHANGES_REQUESTED') return { asksForChanges: true, words: 'Changes requested', end: 0 };
  const codex = [...codexReviews(body).values()];
  if (codex.length > 0)
    return {
      asksForChanges: codex.some(({ hasFindings }) => hasFindings),
      words: 'Unresolved findings',
      end: body.length,
    };

  const lines = [...mask(body).matchAll(PROMINENT)].map(({ 0: line, index }) => ({
    line: withoutTags(line.slice(0, 300)),
    end: index + line.length,
  }));
  // Copilot's overview always has a verdict, so words that are new to us are no approval.
  const overview =
    hiddenComments(body).includes('ccr-overview-v2') && lines.find(({ line }) => line.startsWith('### '));
  const found =
    overview || (lines.find(({ line }) => ASKS.test(line)) ?? lines.find(({ line }) => APPROVES.test(line)));
  if (!found) return undefined;
  const words = found.line.replace(/^[^\p{L}]+|\*\*/gu, '').trim();
  return { asksForChanges: ASKS.test(words) || !APPROVES.test(words), words, end: found.end };
}
