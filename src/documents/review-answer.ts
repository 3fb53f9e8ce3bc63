import { oneLine, stripControls } from '../system/text.ts';

/** Gravest first. Only a `note` leaves an approval standing. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'note'] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  severity: Severity;
  /** Empty where the finding names no file. */
  file: string;
  /** 0 where it names no line. */
  line: number;
  text: string;
}

export interface ReviewAnswer {
  verdict: 'approved' | 'not-approved' | 'none';
  /** Why the verdict is not simply what the reviewer's last line says. */
  why?: string;
  findings: Finding[];
}

const SYNONYMS = new Map<string, Severity>([
  ...SEVERITIES.map((name) => [name, name] as const),
  ['blocker', 'critical'],
  ['major', 'high'],
  ['minor', 'low'],
  ['nit', 'low'],
  ['nitpick', 'low'],
]);
const FINDING = /^\s*(?:(?:[-*+•]|\d+[.)])\s+)?[*_`]{0,2}\[([\w -]{1,20})\](?!\()[*_`:]{0,3}\s*(.*)$/s;
const PLACE =
  /^[*_`[]{0,3}([^\s:`*\]][^:`*\]]{0,300}?):L?(\d{1,9})(?:[-–:]L?\d+)?[*_`\]]{0,3}(?:\([^\s)]*\))?(?![\w.]\w)[\s:,–—-]*/;
const PROVISO = 'if|once|when|unless|provided|assuming|subject to|on (?:the )?condition|as long as';
const CONDITION = new RegExp(
  `\\bconditional(?:ly)? approv|\\bapprov(?:e|ed|al) (?:this |it |is |only ){0,3}(?:${PROVISO}|pending|conditional|contingent)\\b`,
  'i',
);
/** The line above a verdict, such as "Once the leak is fixed:". "If you like, add a comment" asks for nothing. */
const LEADS_TO_CONDITION = new RegExp(
  `^(?:only )?(?:${PROVISO})\\b(?! again| more| you (?:want|like|wish|prefer)).*\\b(?:fix|address|resolv|add|remov|correct)`,
  'i',
);
const LEADS_TO_QUOTATION = /\b(?:says?|said|reads|wrote|was|would be|word)[\s:,]{0,3}$/i;

/** Reads what a reviewer said. It approves only if it ends with the bare verdict and lists nothing but notes. */
export function readReviewAnswer(answer: string): ReviewAnswer {
  const { findings, prose, endsInFence } = separate(answer);
  const blocking = findings.some(({ severity }) => severity !== 'note');
  const refusal = (why?: string): ReviewAnswer => {
    // A refusal that lists nothing still needs something to fix or dismiss.
    const unlisted: Finding = {
      severity: 'medium',
      file: '',
      line: 0,
      text: oneLine(prose.join(' ').slice(-2000), 2000),
    };
    return { verdict: 'not-approved', why, findings: blocking ? findings : [unlisted, ...findings] };
  };
  if (prose.some((line) => /^NOT[ _]APPROVED\b/.test(bare(line)))) return refusal();

  const [last = '', before = ''] = prose.toReversed().map(bare);
  if (endsInFence || !/^APPROVED\b/.test(last)) {
    return { verdict: 'none', why: 'its answer does not end with APPROVED or NOT APPROVED', findings };
  }
  const plain = /^APPROVED(?:[ ,(—-]*with (?:residual |informational )?notes?\)?)?[.!:]?$/.test(last);
  if (!plain || LEADS_TO_CONDITION.test(before) || prose.some((line) => CONDITION.test(line))) {
    return refusal('its approval has a condition');
  }
  if (LEADS_TO_QUOTATION.test(before)) {
    return { verdict: 'none', why: 'its APPROVED is a quotation', findings };
  }
  return blocking ? refusal('it approved, but listed findings') : { verdict: 'approved', findings };
}

/** Splits an answer into its findings and its other lines. Fenced text is neither. */
function separate(answer: string): { findings: Finding[]; prose: string[]; endsInFence: boolean } {
  const findings: Finding[] = [];
  const prose: string[] = [];
  let open: Finding | undefined;
  let fence: string | undefined;
  let endsInFence = false;
  const lines = answer.split(/\r\n?|\n/).map(stripControls);
  for (const line of lines.filter((written) => written.trim() !== '')) {
    const marks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    endsInFence = fence !== undefined || marks !== undefined;
    if (marks && (fence === undefined || marks.startsWith(fence))) fence = fence === undefined ? marks : undefined;
    // A finding counts even in a fence: to overlook one is worse than to report an example.
    const finding = readFinding(line);
    if (finding) findings.push(finding);
    else if (open && /^\s\s/.test(line) && !/^\W*(?:NOT )?APPROVED\b/.test(line)) {
      open.text += `\n${line.trimEnd()}`;
      continue;
    } else if (!endsInFence) prose.push(line);
    open = finding;
  }
  return { findings, prose, endsInFence };
}

function readFinding(line: string): Finding | undefined {
  const [, word, rest = ''] = FINDING.exec(line) ?? [];
  if (word === undefined || /^[ x]$/i.test(word)) return undefined;
  const severity = SYNONYMS.get(word.trim().toLowerCase());
  const [place = '', file = '', number = '0'] = PLACE.exec(rest) ?? [];
  if (!severity && !place) return undefined;
  const text = rest.slice(place.length).trim();
  return { severity: severity ?? 'medium', file: file.replace(/^\.\//, ''), line: Number(number), text };
}

/** A line without the heading marks, emphasis or label that models put around a verdict. Quotation marks stay. */
function bare(line: string): string {
  const words = line.replace(/^ {0,3}(?:#{1,6} )?/, '').replace(/\*|__|[✅❌]\s?/gu, '');
  return words.replace(/^(?:final |overall )?verdict: */i, '').trimEnd();
}
