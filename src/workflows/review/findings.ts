import { relativePath } from '../../documents/relative-path.ts';
import { type Finding, SEVERITIES, type Severity } from '../../documents/review-finding.ts';
import type { IssueDraft } from '../../documents/review-issue.ts';
import type { ObjectStore } from '../../git/objects.ts';
import { sha256 } from '../../system/digest.ts';
import { oneLine } from '../../system/text.ts';

/** What one or more reviewers found in one place. */
export interface MergedFinding extends Finding {
  /** `F1` is the gravest, and is stored as `issue_001.md`. */
  id: string;
  reviewers: string[];
}

const ISSUE_SEVERITY: Record<Severity, string> = {
  critical: 'critical',
  high: 'major',
  medium: 'minor',
  low: 'minor',
  note: 'nitpick',
};

/** The finding with its file as `tree` names it. Reviewers write their workspace's own path, or words before the path. */
export async function anchored(objects: ObjectStore, tree: string, finding: Finding): Promise<Finding> {
  const { file, line, text } = finding;
  const isAbsolute = file.startsWith('/');
  const ends = [...file.matchAll(isAbsolute ? /\//g : /^| /g)].map(({ 0: gap, index }) =>
    file.slice(index + gap.length),
  );
  for (const path of ends.filter((end) => relativePath(end) === end)) {
    if ((await objects.find(`${tree}:${path}`))?.type !== 'blob') continue;
    return { ...finding, file: path, text: isAbsolute || path === file ? text : `${file}:${line} ${text}` };
  }
  return finding;
}

/** Joins what different reviewers found on one line, losing no wording, and ranks by severity and then agreement. */
export function mergeFindings(
  opinions: readonly { reviewer: string; findings: readonly Finding[] }[],
): MergedFinding[] {
  const byPlace = new Map<string, (Finding & { reviewers: string[]; texts: string[] })[]>();
  for (const { reviewer, findings } of opinions) {
    for (const finding of findings) {
      const place = JSON.stringify([finding.file, finding.line || wording(finding.text)]);
      const here = byPlace.get(place) ?? [];
      byPlace.set(place, here);
      const repeated = here.find(({ texts }) => texts.some((text) => wording(text) === wording(finding.text)));
      const twin = repeated ?? here.find(({ reviewers }) => !reviewers.includes(reviewer));
      if (!twin) {
        here.push({ ...finding, reviewers: [reviewer], texts: [finding.text] });
        continue;
      }
      const graver = rank(finding) < rank(twin);
      if (graver) twin.severity = finding.severity;
      if (!repeated) twin.texts = graver ? [finding.text, ...twin.texts] : [...twin.texts, finding.text];
      if (!twin.reviewers.includes(reviewer)) twin.reviewers.push(reviewer);
    }
  }
  return [...byPlace.values()]
    .flat()
    .sort((a, b) => rank(a) - rank(b) || b.reviewers.length - a.reviewers.length)
    .map(({ texts, ...finding }, index) => ({ id: `F${index + 1}`, ...finding, text: texts.join('\n\n') }));
}

/** A finding as reviewers write it: `[high] src/a.js:3 text`. */
export function findingLine({ severity, file, line, text }: Finding): string {
  return oneLine(`[${severity}] ${file && `${file}:${line}`} ${text.replaceAll('\n\n', ' | ')}`, 4000);
}

export function issueDraft(finding: MergedFinding): IssueDraft {
  const { file, line, text, severity, reviewers } = finding;
  const reviewHash = sha256(findingLine(finding));
  return {
    title: oneLine(text.split('\n')[0] ?? '', 80),
    comment: `[${severity}] ${text}`,
    file,
    line,
    severity: ISSUE_SEVERITY[severity],
    author: reviewers.join(', '),
    sourceRef: `finding:${reviewHash.slice(0, 16)}`,
    reviewHash,
  };
}

function rank({ severity }: Finding): number {
  return SEVERITIES.indexOf(severity);
}

function wording(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s.`]+/g, ' ')
    .trim();
}
