import { Chalk, type ChalkInstance } from 'chalk';
import { oneLine, stripControls } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import type { ItemReport, RunReport } from '../workflows/runs/run-report.ts';
import { diffstatText } from './figures.ts';
import { saidLines } from './own-words.ts';
import { pathFrom } from './patch.ts';
import { elapsedMs, stateOf } from './run-list.ts';
import { costOf, endingLines, timeOf, tokensLine, tokensOf } from './run-show.ts';
import { aligned } from './table.ts';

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
    [tokensLine(total), ...endingLines(run), paint.dim(`Console Log: ${stripControls(pathFrom(cwd, consoleLog))}`)],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

function table(items: readonly ItemReport[], paint: ChalkInstance): string[] {
  const rows = items.map((item) => {
    const { id, status, label = '-', attempts, title } = item;
    const tokens = tokensOf(item).replace(' tokens', '');
    return [id, status, label, String(attempts), timeOf(item), tokens, costOf(item), title];
  });
  return aligned([HEADINGS, ...rows], 60).map((line, at) => (at === 0 ? paint.bold(line) : line));
}

function notesOn({ id, label, why, said, evidence }: ItemReport, paint: ChalkInstance, cwd: string): string[] {
  const lines = [
    ...(why && label !== 'VERIFIED' ? [`  ${label ?? 'reason'}: ${oneLine(why, 2000)}`] : []),
    ...evidence.map((log) => `  log: ${stripControls(pathFrom(cwd, log))}`),
    ...saidLines(said),
  ];
  return lines.length > 0 ? [paint.bold(oneLine(id)), ...lines] : [];
}
