import { oneLine, stripControls } from '../system/text.ts';
import { blocks, type Finding, readFinding } from './review-finding.ts';

interface ReviewAnswer {
  verdict: 'approved' | 'not-approved' | 'none';
  /** Why the verdict is not simply what the reviewer's last line says. */
  why?: string;
  findings: Finding[];
}

/** A line of an answer that is no part of a finding. */
interface Said {
  text: string;
  fenced: boolean;
}

const REFUSAL = /^not[ _-]approved\b/i;
const ENDS_IN_REFUSAL = /(?<!\bor\W{1,4})\bNOT[ _]APPROVED\W{0,9}$/;
const APPROVAL = /^A(?:PPROVED|pproved)\b/;
/** The gap in "No issues. APPROVED", outside any quotation. */
const BEFORE_LAST_SENTENCE = / (?=[*_]{0,2}(?:Verdict:[*_]{0,2} )?APPROVED.{0,99}$)(?<=^[^>"“]{1,999}[.!] )/;
const HARMLESS =
  'with (?:residual |informational )?notes?|(?:with )?no (?:issues|findings|concerns)(?: found)?|LGTM|looks good(?: to me)?';
const PLAIN_APPROVAL = new RegExp(String.raw`^APPROVED(?:[ ,.:(–—-]{1,5}(?:${HARMLESS})\)?)?[.!:]?$`, 'i');

const PROVISO = 'if|once|when|unless|provided|assuming|subject to|on (?:the )?condition|as long as';
const A_CHANGE = String.raw`.{0,200}\b(?:fix|address|resolv|add|remov|correct)`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');
/** Wherever it stands, in a note too. The speaker must be the reviewer, since code may approve things as well. */
const CONDITION = anyOf(
  String.raw`\bconditional(?:ly)? approv`,
  String.raw`(?:^|[.!] |\bI(?:.ll|.d)? (?:\w{1,9} ){0,2}|\bmy |\b(?:this|it|change|branch|patch|PR) is )approv(?:e|ed|al),? (?:this |it |is |only ){0,3}(?:${PROVISO}|pending|conditional|contingent)\b`,
  String.raw`\bI (?:can ?not|can.t|will not|won.t|do not|don.t) (?:yet )?approve\b`,
  String.raw`(?<!\b(?:no|nothing|none|not)\b[^.]{0,80})\b(?:must|needs?|should|please|fix)\b[^.]{0,120}\b(?:before|prior to) (?:you |this is |it is )?(?:merg|ship|releas)`,
);
/** Just before the verdict, as in "Once the leak is fixed:". "If you like, add a comment" asks for nothing. */
const LEADS_TO_CONDITION = anyOf(
  String.raw`(?:^|\b(?:fine|good|ok|okay|acceptable|lgtm|to merge|to me),? )(?:only )?(?:${PROVISO})\b(?! again| more| you (?:want|like|wish|prefer))${A_CHANGE}`,
  String.raw`\bnot$`,
);
const LEADS_TO_QUOTATION = anyOf(
  String.raw`\b(?:says?|said|reads|wrote|was|would be|word)[\s:,]{0,3}$`,
  String.raw`\b(?:would|not|cannot|can.t|won.t|never) (?:write|print|give|answer|output|end with)[\s:,]{0,3}$`,
  String.raw`\b(?:previous|earlier|last round.?s?) verdict[\s:,]{0,3}$`,
);

/** Reads what a reviewer said. It approves only if it ends with the bare verdict and lists nothing but notes. */
export function readReviewAnswer(answer: string): ReviewAnswer {
  const { findings, said } = separate(answer);
  const { verdict, why } = verdictOf(said, findings);
  if (verdict !== 'not-approved' || findings.some(blocks)) return { verdict, why, findings };
  // A refusal that lists nothing still needs something to fix or dismiss.
  const words = [...findings, ...said].map(({ text }) => text).join(' ');
  const unlisted: Finding = { severity: 'medium', file: '', line: 0, text: oneLine(words.slice(-2000), 2000) };
  return { verdict, why, findings: [unlisted, ...findings] };
}

function verdictOf(said: readonly Said[], findings: readonly Finding[]): Omit<ReviewAnswer, 'findings'> {
  const unfenced = said.flatMap(({ text, fenced }) => (fenced ? [] : text));
  const prose = unfenced.map(bare);
  const ending = said.at(-1) ?? { text: '', fenced: false };
  if (prose.some((line) => REFUSAL.test(line)) || ENDS_IN_REFUSAL.test(ending.text)) return { verdict: 'not-approved' };

  const closing = unfenced.slice(-2).flatMap((line) => line.split(BEFORE_LAST_SENTENCE));
  const [last = '', before = ''] = closing.toReversed().map(bare);
  if (ending.fenced || !APPROVAL.test(last)) {
    return { verdict: 'none', why: 'its answer does not end with APPROVED or NOT APPROVED' };
  }
  const everything = [...prose, ...findings.map(({ text }) => text)];
  if (
    !PLAIN_APPROVAL.test(last) ||
    LEADS_TO_CONDITION.test(before) ||
    everything.some((line) => CONDITION.test(line))
  ) {
    return { verdict: 'not-approved', why: 'its approval has a condition' };
  }
  if (LEADS_TO_QUOTATION.test(before)) return { verdict: 'none', why: 'its APPROVED is a quotation' };
  if (findings.some(blocks)) return { verdict: 'not-approved', why: 'it approved, but listed findings' };
  return { verdict: 'approved' };
}

/** Splits an answer into its findings and its other lines, less those that are blank or only a rule. */
function separate(answer: string): { findings: Finding[]; said: Said[] } {
  const findings: Finding[] = [];
  const said: Said[] = [];
  let open: Finding | undefined;
  let fence: string | undefined;
  for (const text of answer.split(/\r\n?|\n/).map(stripControls)) {
    const marks = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(text)?.[1];
    if (marks && (fence === undefined || marks.startsWith(fence))) fence = fence === undefined ? marks : undefined;
    if (marks || /^[\s*_=-]*$/.test(text)) continue;
    // A finding counts even in a fence: to overlook one is worse than to report an example.
    const finding = readFinding(text);
    if (finding) findings.push(finding);
    else if (open && /^\s\s/.test(text) && !/^\W*(?:NOT )?APPROVED\b/.test(text)) {
      open.text += `\n${text.trimEnd()}`;
      continue;
    } else said.push({ text, fenced: fence !== undefined });
    open = finding;
  }
  return { findings, said };
}

/** A line without the heading marks, emphasis or label that models put around a verdict. Quotation marks stay. */
function bare(line: string): string {
  const words = line.replace(/^ {0,3}(?:#{1,6} )?/, '').replace(/\*|__|[✅❌✔👍]\ufe0f?\s?/gu, '');
  return words
    .replace(/^(?:(?:final|overall|review|my) )?(?:verdict|result|decision|status)(?::| [–—-]) */i, '')
    .trimEnd();
}
