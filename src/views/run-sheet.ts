import { Chalk, type ChalkInstance } from 'chalk';
import { oneLine, stripControls } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import type { ItemReport, RunReport } from '../workflows/runs/run-report.ts';
import { diffstatText } from './finish-line.ts';
import { saidLines } from './own-words.ts';
import { pathFrom } from './patch.ts';
import { elapsedMs, stateOf } from './run-list.ts';
import { costOf, tokensLine, tokensOf } from './run-show.ts';

const HEADINGS = ['ITEM', 'STATUS', 'LABEL', 'ATTEMPTS', 'TIME', 'TOKENS', 'COST', 'TITLE'];

/** `runs show` for a person: a table with headings, then what needs reading. Only the logs of failures are named. */
export function runSheet({ run, items, total, consoleLog }: RunReport, color: boolean, cwd: string): string {
  const paint = new Chalk({ level: color ? 1 : 0 });
  const { started, ended } = run;
  const state = stateOf(run);
  const facts = [run.id, started.branch, formatDuration(elapsedMs(run)), ended?.changes && diffstatText(ended.changes)];
  const title = oneLine(`${started.kind} ${started.target.replace(/^spec:/, '')}`);
  const blocks = [
    [
      `${paint.bold(title)}  ${paint[state === 'Clean' ? 'green' : 'yellow'](state)}`,
      paint.dim(oneLine(facts.filter(Boolean).join(' · '))),
    ],
    items.length > 0 ? table(items, paint) : [],
    ...items.map((item) => notesOn(item, paint, cwd)),
    [
      tokensLine(total),
      ...(ended?.reason ? [`Reason: ${oneLine(ended.reason, 1000)}`] : []),
      ...(ended?.next ? [`Next action: ${oneLine(ended.next, 1000)}`] : []),
      paint.dim(`Console Log: ${stripControls(pathFrom(cwd, consoleLog))}`),
    ],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

function table(items: readonly ItemReport[], paint: ChalkInstance): string[] {
  const rows = items.map((item) => {
    const { id, status, label = '-', attempts, durationMs, title } = item;
    const time = durationMs === undefined ? '-' : formatDuration(durationMs);
    const tokens = tokensOf(item).replace(' tokens', '');
    return [id, status, label, String(attempts), time, tokens, costOf(item), title].map((cell) => oneLine(cell, 60));
  });
  const widths = HEADINGS.map((name, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), name.length),
  );
  const line = (cells: string[]): string =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  return [paint.bold(line(HEADINGS)), ...rows.map(line)];
}

function notesOn({ id, label, why, said, evidence }: ItemReport, paint: ChalkInstance, cwd: string): string[] {
  const lines = [
    ...(why && label !== 'VERIFIED' ? [`  ${label ?? 'reason'}: ${oneLine(why, 2000)}`] : []),
    ...evidence.map((log) => `  log: ${stripControls(pathFrom(cwd, log))}`),
    ...saidLines(said),
  ];
  return lines.length > 0 ? [paint.bold(oneLine(id)), ...lines] : [];
}
