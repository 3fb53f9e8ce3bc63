import type { RepositoryStorage } from '../workflows/runs/storage/report.ts';

type Row = (string | number)[];

/** Sections of tab-separated rows, each under a row of column names. Sizes are in bytes. */
export function storageReportView(reports: readonly RepositoryStorage[]): string {
  const states = new Map<string, number>();
  for (const [state, runs] of reports.flatMap((report) => Object.entries(report.states))) {
    states.set(state, (states.get(state) ?? 0) + runs);
  }
  const repositories = reports.map(({ repository, states, bytes: { reclaimable, ...used } }) => [
    repository,
    sum(Object.values(states)),
    sum(Object.values(used)),
    reclaimable,
  ]);
  const roots = reports.map(({ stateDir, bytes }) => [
    stateDir,
    bytes.journals,
    bytes.payloads,
    bytes.logs,
    bytes.other,
    bytes.workspaces,
  ]);
  const reclaimable = sum(reports.map(({ bytes }) => bytes.reclaimable));
  return [
    'Storage report',
    section('Repositories', ['repository', 'runs', 'bytes', 'reclaimable'], repositories),
    section('States', ['state', 'runs'], [...states].sort()),
    section('Artifact Roots', ['root', 'journals', 'payloads', 'logs', 'other', 'workspaces'], roots),
    `Reclaimable: ${(reclaimable / 2 ** 20).toFixed(1)} MiB. \`roundfix gc sanitize\` lists it, and with --apply removes it.`,
  ].join('\n\n');
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function section(title: string, columns: Row, rows: Row[]): string {
  return [title, ...[columns, ...rows].map((cells) => cells.join('\t'))].join('\n');
}
