import { codexReviews } from '../codex-state.ts';
import type { Comment, Review } from '../discussion.ts';
import { hiddenComments, mask, maskWithDetails, plainLayout, withoutTags } from './markup.ts';

/** What a bot's post concludes about the pull request as a whole. */
interface ReviewVerdict {
  asksForChanges: boolean;
  /** The words that say so. */
  words: string;
  /** What follows them. */
  reasons: string;
}

/** A verdict stands out: a heading, a line that starts in bold, one that calls itself a verdict or starts with one. */
const PROMINENT =
  /^(?:#{1,6} |<h\d|<summary|<details.{0,20}<summary|[^\w\n]{0,6}(?:\*\*|(?:verdict|recommendation|decision|changes requested|request(?:ing)? changes|do not merge)\b)).*/gim;
/** A title that only announces the verdict in the next line. */
const LABEL = /^([^\w\n]{1,10}(?:\w+ )?(?:verdict|recommendation|decision)\b)[^\w\n]{0,6}\n+/gim;
const ASKS =
  /(?<!\bno )\b(changes? (are )?(recommended|requested|required|needed)|request(s|ing)?[ _]changes|needs? (a closer look|attention|changes|work|fixes|revision)|not (yet )?((safe|ready) (to|for) merg|approved)|do not merge|(address|fix|resolve) before merg|gate failed|(verdict|recommendation|decision|result)\W{1,10}(reject|block|fail)|confidence score\W{1,6}[0-3]\/5)/i;
const APPROVES =
  /\b(approv(e|ed|al)|lgtm|looks good|(safe|ready) to merge|no changes|gate passed|(verdict|recommendation|decision|result)\W{1,10}(merge|pass)|confidence score)\b/i;
const FAULTS = String.raw`(?:[\w-]+ ){0,2}(?:issue|bug|problem|finding|vulnerabilit|violation|error|secret)\w{0,3}`;
const FOUND = '(?:found|detected|identified|uncovered)';
/** "Found 2 issues", "1 possible bug detected", "No problems found". */
const TALLY = new RegExp(
  String.raw`\b(?:${FOUND} (\d+|no) ${FAULTS}|(\d+|no) ${FAULTS} (?:w\w{2,3} )?${FOUND})\b`,
  'gi',
);
/** A summary of the change may count what it mends: "This fixes 2 bugs found in review". */
const MENDED = /\b(fix|address|resolv|correct|remov)\w*[^.:\n]{0,60}$/i;

export function verdictOf(post: Review | Comment): ReviewVerdict | undefined {
  const state = 'state' in post ? post.state : undefined;
  if (state === 'APPROVED') return { asksForChanges: false, words: 'Approved', reasons: post.body };
  if (state === 'CHANGES_REQUESTED') return { asksForChanges: true, words: 'Changes requested', reasons: post.body };
  const codex = [...codexReviews(post.body).values()];
  if (codex.length > 0)
    return { asksForChanges: codex.some(({ hasFindings }) => hasFindings), words: 'Unresolved findings', reasons: '' };

  const body = plainLayout(post.body.replaceAll('\r\n', '\n')).replace(LABEL, '$1: ');
  const verdicts = [statedIn(body), ...talliesIn(body)];
  return verdicts.find((verdict) => verdict?.asksForChanges) ?? verdicts.find(Boolean);
}

function statedIn(body: string): ReviewVerdict | undefined {
  const lines = [...mask(body).matchAll(PROMINENT)].map(({ 0: line, index }) => ({
    line: withoutTags(line.slice(0, 1000)).replace(/!?\[+[^[\]]*\]\([^()]*\)(\]\([^()]*\))?/g, ''),
    end: index + line.length,
  }));
  // Copilot's overview always has a verdict, so words that are new to us are no approval.
  const overview =
    hiddenComments(body).includes('ccr-overview-v2') && lines.find(({ line }) => line.startsWith('### '));
  const found =
    overview || (lines.find(({ line }) => ASKS.test(line)) ?? lines.find(({ line }) => APPROVES.test(line)));
  if (!found) return undefined;
  const words = found.line.replace(/^[^\p{L}]+|\*\*/gu, '').trim();
  return { asksForChanges: ASKS.test(words) || !APPROVES.test(words), words, reasons: body.slice(found.end) };
}

/** A bot that counts its findings has some, though it may list them in no way that is known, or only on its own site. */
function talliesIn(body: string): ReviewVerdict[] {
  const shown = maskWithDetails(body).replaceAll('**', '');
  const tallies = [...shown.matchAll(TALLY)].filter(
    ({ index }) => !MENDED.test(shown.slice(Math.max(0, index - 80), index)),
  );
  return tallies.map(([words, before, after]) => ({
    asksForChanges: Number(before ?? after) > 0,
    words,
    reasons: '',
  }));
}
