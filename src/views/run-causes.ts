import { oneLine, someOf } from '../system/text.ts';
import type { Cause, CauseGroup, Causes } from '../workflows/runs/causes.ts';
import { CLASSES, REPOSITORY_KNOWLEDGE, RULES_DIGEST } from '../workflows/runs/failure-class.ts';

export function causesView(report: Causes): string {
  const { total, byClass, repositoryKnowledge, classified } = tally(report);
  const counts = Object.entries(byClass).map(([name, count]) => `${name} ${count}`);
  const summary = [
    `Causes: ${total} item(s) from ${report.runs} terminal Spec Run(s) in window ${report.since ?? '*'}..${report.until ?? '*'}`,
    counts.join(', '),
    `repository knowledge ${repositoryKnowledge} of ${classified} classified`,
    `signatures ${RULES_DIGEST}`,
  ];
  return [...report.groups.flatMap(groupLines), summary.join('; ')].join('\n');
}

function groupLines({ causes }: CauseGroup): string[] {
  const rows = causes.map(causeRow);
  if (causes.length === 1) return rows;
  const tasks = someOf([...new Set(causes.map(({ spec, task }) => `${spec}/${task}`))]);
  const sample = causes[0]?.sample ? `: ${causes[0].sample}` : '';
  return [...rows, `  ${oneLine(`repeated ${causes.length} times in ${runsOf(causes)} Run(s), by ${tasks}${sample}`)}`];
}

function causeRow(cause: Cause): string {
  const { kind, spec, task, runId, attempt, signature, check } = cause;
  const turn = attempt > 0 ? `attempt-${attempt}` : '-';
  return `${kind} ${oneLine(`${spec}/${task}`)} ${runId} ${turn} ${cause.class} ${signature}: ${oneLine(check, 80)}`;
}

const runsOf = (causes: Cause[]): number => new Set(causes.map(({ runId }) => runId)).size;

interface Tally {
  total: number;
  byClass: Record<string, number>;
  repositoryKnowledge: number;
  classified: number;
}

function tally({ groups }: Causes): Tally {
  const causes = groups.flatMap((group) => group.causes);
  const count = (...classes: string[]): number => causes.filter((cause) => classes.includes(cause.class)).length;
  return {
    total: causes.length,
    byClass: Object.fromEntries(CLASSES.map((name) => [name, count(name)])),
    repositoryKnowledge: count(...REPOSITORY_KNOWLEDGE),
    classified: causes.length - count('unclassified'),
  };
}

export function causesDocument(report: Causes): object {
  return {
    schema: 'roundfix/runs-causes/v1',
    window: { since: report.since ?? null, until: report.until ?? null },
    runs: report.runs,
    items: report.groups.flatMap(({ causes }) => causes.map((cause, index) => ({ ...cause, repeat: index > 0 }))),
    groups: report.groups.map(({ causes, ...group }) => ({ ...group, count: causes.length, runs: runsOf(causes) })),
    summary: { ...tally(report), signatures: RULES_DIGEST },
  };
}
