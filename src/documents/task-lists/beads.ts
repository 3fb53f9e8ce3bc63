import { isRecord } from '../../system/is-record.ts';
import { splitLines } from '../line-ends.ts';
import { requireFewTasks } from '../manifest.ts';
import { describeFields, parseJson, recordsOf, scalarOf, scalarsOf, withValues } from './json.ts';
import { ONLY_A_HEADING } from './parents.ts';
import { byNumber, type ItemRef, type ListItem, type TaskList } from './task-list.ts';
import { isPersonLabel, whyShelved } from './wording.ts';

type Issue = Record<string, unknown>;

/** What agents use beads for besides work. */
const NOT_WORK = ['message', 'agent', 'role', 'event', 'convoy', 'merge-request', 'molecule', 'rig'];
const UNRANKED = 2;

export function isBead(value: unknown): value is Issue {
  return isRecord(value) && 'id' in value && 'title' in value;
}

/** Reads `.beads/issues.jsonl`: the most urgent issue first, and then the oldest. */
export function readBeads(text: string, file: string): TaskList {
  // A merge may leave several lines for one issue, of which the last is the newest.
  const issues = [...new Map(issuesIn(text, file).map(({ issue }) => [issue.id, issue])).values()];
  requireFewTasks(issues.length, file);
  const age = ({ created_at }: Issue): number => Date.parse(scalarOf(created_at)) || 0;
  const rank = ({ priority }: Issue): number => (typeof priority === 'number' ? priority : UNRANKED);
  issues.sort((a, b) => rank(a) - rank(b) || age(a) - age(b) || byNumber(scalarOf(a.id), scalarOf(b.id)));
  return { format: 'beads', title: '', overview: '', order: 'declared', items: issues.map(toItem), leftOut: [] };
}

/** beads refuses a closed issue with no `closed_at`, and keeps whichever copy was updated last. */
export function tickBeads(text: string, wanted: readonly ItemRef[], file: string, now: Date): string {
  const lines = splitLines(text);
  const time = now.toISOString();
  for (const { issue, index } of issuesIn(text, file)) {
    if (issue.status === 'closed' || !wanted.some(({ id }) => id === scalarOf(issue.id))) continue;
    const values = { status: 'closed', closed_at: time, ...('updated_at' in issue && { updated_at: time }) };
    lines[index] = withValues(lines[index] ?? '', [{ path: [], values }]);
  }
  return lines.join('');
}

function issuesIn(text: string, file: string): { issue: Issue; index: number }[] {
  return splitLines(text).flatMap((line, index) => {
    const issue = line.trim() === '' ? undefined : parseJson(line.trimEnd(), file, index + 1);
    return isBead(issue) ? [{ issue, index }] : [];
  });
}

function toItem(issue: Issue): ListItem {
  const { description, design, notes } = issue;
  const [status, type] = [scalarOf(issue.status), scalarOf(issue.issue_type)];
  const linked = (kind: string): string[] =>
    recordsOf(issue.dependencies).flatMap((link) =>
      (link.type ?? 'blocks') === kind ? scalarsOf(link.depends_on_id) : [],
    );
  const comments = recordsOf(issue.comments).flatMap((comment) => scalarsOf(comment.text));
  const criteria = scalarOf(issue.acceptance_criteria).split(/\r?\n/);
  return {
    id: scalarOf(issue.id),
    text: scalarOf(issue.title).replace(/\s+/g, ' '),
    done: status === 'closed',
    details: describeFields({ description, design, notes, comments }),
    criteria: criteria.map((line) => line.replace(/^\s*(?:[-*]|\d+[.)]) (?:\[.\] )?/, '').trim()).filter(Boolean),
    needs: linked('blocks'),
    parent: linked('parent-child')[0],
    type: type === 'docs' || type === 'chore' ? type : undefined,
    forPerson: type === 'gate' || type === 'decision' || scalarsOf(issue.labels).some(isPersonLabel),
    skip: whySkipped(issue, status, type),
  };
}

function whySkipped(issue: Issue, status: string, type: string): string | undefined {
  if (status === 'tombstone') return 'it is deleted';
  if (status === 'pinned' || issue.is_template || issue.ephemeral || NOT_WORK.includes(type))
    return 'it is no piece of work';
  const hasNeeds = recordsOf(issue.dependencies).some((link) => link.type === 'blocks');
  // An epic may list its parts as its dependencies.
  if (type === 'epic' && hasNeeds) return ONLY_A_HEADING;
  return status === 'blocked' && !hasNeeds ? 'it is marked blocked' : whyShelved(status);
}
