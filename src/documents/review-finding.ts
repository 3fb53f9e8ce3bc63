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

const WORDS: Record<Severity, string[]> = {
  critical: ['critical', 'blocker', 'blocking'],
  high: ['high', 'major', 'important', 'must fix', 'must-fix'],
  medium: ['medium', 'moderate', 'warning', 'bug'],
  low: ['low', 'minor', 'nit', 'nitpick'],
  note: ['note', 'info', 'informational', 'fyi', 'fixed', 'resolved'],
};
/** A bullet, a number, a heading's marks or a table's edge, and any emoji after it. */
const LEAD = /^\s*(?:(?:[-*+•|]|#{1,6}|\d{1,9}[.)])\s+){0,2}(?:\p{Extended_Pictographic}\ufe0f?\s?)?/u;
const BRACKETED = /^[*_`]{0,2}\[[*_]{0,2}([a-z\d -]{1,20})[*_]{0,2}\](?!\()[*_`:|\s–—-]{0,12}/i;
const LABELLED = /^[*_`]{0,2}(?:\(([a-z]{1,20})\)|([a-z]{1,20})(?=[*_`]{0,2}(?: ?[:|–—]| - )))[*_`:|\s–—-]{1,12}/i;
const PLACE =
  /^[*_`[]{0,3}([^\s:`*\]][^:`*\]]{0,300}?)(?::L?|#L)(\d{1,9})(?:[-–:]L?\d{1,9})?[*_`\]]{0,3}(?:\([^\s)]{0,999}\))?(?![\w.]\w)[\s:,|–—-]*/;
const NOTHING = /^\W{0,9}(?:none|no|nothing|n\/a|0)\b/i;

export const blocks = ({ severity }: Finding): boolean => severity !== 'note';

/** Reads `- [severity] path:line text`, and the ways in which models dress that up. */
export function readFinding(written: string): Finding | undefined {
  const line = written.replace(LEAD, '');
  const found = tagged(line, line !== written.trimStart());
  if (found) return found;
  const { text, ...place } = placeOf(line);
  const afterPlace = place.file ? tagged(text, true) : undefined;
  return afterPlace && { ...afterPlace, ...place };
}

function tagged(line: string, isListed: boolean): Finding | undefined {
  const bracketed = BRACKETED.exec(line);
  const [tag, ...words] = bracketed ?? LABELLED.exec(line) ?? [];
  const word = words.join('').trim().toLowerCase();
  if (tag === undefined || word === '' || word === 'x') return undefined;
  const severity = SEVERITIES.find((name) => WORDS[name].includes(word));
  const place = placeOf(line.slice(tag.length));
  // Without brackets it may be prose, or a tally such as "High: none".
  const isFinding = bracketed
    ? severity || place.file
    : severity && (place.file || (isListed && place.text !== '' && !NOTHING.test(place.text)));
  return isFinding ? { severity: severity ?? 'medium', ...place } : undefined;
}

function placeOf(text: string): Omit<Finding, 'severity'> {
  const [place = '', file = '', line = '0'] = PLACE.exec(text) ?? [];
  return {
    file: file.replace(/^\.\//, ''),
    line: Number(line),
    text: text.slice(place.length).replace(/ \|$/, '').trim(),
  };
}
