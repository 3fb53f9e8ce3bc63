import { CommitParser } from 'conventional-commits-parser';
import type { Commit } from '../../git/commits.ts';

export const IMPACTS = ['none', 'patch', 'minor', 'major'] as const;
export type Impact = (typeof IMPACTS)[number];

/** What one commit says about the next version. */
export interface CommitEvidence {
  commitSHA: string;
  subject: string;
  conventionalType?: string;
  breaking: boolean;
  automaticImpact: Impact;
  /** It changes something that users may receive. */
  crossesMaintenanceOnlyBoundary: boolean;
}

const IMPACT_OF_TYPE = new Map<string | undefined, Impact>([
  ['feat', 'minor'],
  ['fix', 'patch'],
  ['perf', 'patch'],
]);
const MAINTENANCE = [
  /(^|\/)(tests?|__tests__|testdata|fixtures?|__fixtures__|__snapshots__)\//,
  /(\.(test|spec)\.[cm]?[jt]sx?|_test\.(go|py)|_spec\.rb|\.golden)$/,
  /(^|\/)test_[^/]*\.py$/,
  /^(specs|docs\/(specs|history|adr|findings|handoffs|backlog))\//,
  /^\.github\/workflows\/(?!.*(release|publish))/,
];
/** The parser's search for references is slow on a long line. */
const LONGEST_LINE = 300;

const parser = new CommitParser({
  headerPattern: /^(\w+)(?:\(([^()]*)\))?!?: ?(.*)$/,
  breakingHeaderPattern: /^(\w+)(?:\(([^()]*)\))?!: ?(.*)$/,
  notesPattern: (keywords) => new RegExp(`^[\\s*]*(${keywords}):\\s*(.*)`),
  issuePrefixes: undefined,
  fieldPattern: undefined,
});

export function classifyCommit({ id, message }: Commit, paths: string[]): CommitEvidence {
  const lines = message.trim().split(/\r?\n/);
  const parsed = lines[0] ? parser.parse(lines.map((line) => line.slice(0, LONGEST_LINE)).join('\n')) : undefined;
  const conventionalType = parsed?.type?.toLowerCase();
  const breaking = Boolean(parsed?.notes.length);
  const maintenance = paths.length > 0 && paths.every((path) => MAINTENANCE.some((pattern) => pattern.test(path)));
  return {
    commitSHA: id,
    subject: lines[0] ?? '',
    conventionalType,
    breaking,
    automaticImpact: breaking ? 'major' : (IMPACT_OF_TYPE.get(conventionalType) ?? 'none'),
    crossesMaintenanceOnlyBoundary: !maintenance,
  };
}

/** It may matter to users, and its message does not say how much. */
export function needsPerson({ automaticImpact, crossesMaintenanceOnlyBoundary }: CommitEvidence): boolean {
  return automaticImpact === 'none' && crossesMaintenanceOnlyBoundary;
}

export function greatest(impacts: Impact[]): Impact {
  return IMPACTS.findLast((impact) => impacts.includes(impact)) ?? 'none';
}
