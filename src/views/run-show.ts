import { oneLine } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import type { ItemReport, RunReport } from '../workflows/runs/run-report.ts';
import type { Spending } from '../workflows/runs/spending.ts';
import { amountText, diffstatText } from './figures.ts';
import { saidLines } from './own-words.ts';
import { runDocument, stateOf } from './run-list.ts';
import { tabbed } from './table.ts';

export const tokensOf = ({ tokens }: Spending): string => (tokens === null ? '-' : `${tokens} tokens`);

export const timeOf = ({ durationMs }: ItemReport): string =>
  durationMs === undefined ? '-' : formatDuration(durationMs);

export function costOf({ costUsd }: Spending): string {
  return costUsd === null ? '-' : `$${amountText(costUsd)}`;
}

export function cacheHitsOf({ cacheHitRate }: Spending): string {
  return cacheHitRate === null ? 'unknown' : `${Math.round(cacheHitRate * 100)}%`;
}

export function runShowView({ run, items, agents, total, consoleLog }: RunReport): string {
  const { kind, target } = run.started;
  return [
    oneLine(`Run ${run.id}: ${kind} ${target.replace(/^spec:/, '')} ${stateOf(run)}`),
    ...items.flatMap(itemLines),
    ...agents.map((use) =>
      tabbed([
        `agent ${use.agent}`,
        `${use.turns} turn(s)`,
        tokensOf(use),
        costOf(use),
        `cache hits ${cacheHitsOf(use)}`,
      ]),
    ),
    tokensLine(total),
    ...(run.ended?.changes ? [`Diffstat: ${diffstatText(run.ended.changes)}`] : []),
    ...endingLines(run),
    `Console Log: ${consoleLog}`,
  ].join('\n');
}

export function endingLines({ ended }: RunReport['run']): string[] {
  return [
    ...(ended?.reason ? [`Reason: ${oneLine(ended.reason, 1000)}`] : []),
    ...(ended?.next ? [`Next action: ${oneLine(ended.next, 1000)}`] : []),
  ];
}

function itemLines(item: ItemReport): string[] {
  const { id, status, label = '', attempts, why, title } = item;
  return [
    tabbed([id, status, label, `${attempts} attempt(s)`, timeOf(item), tokensOf(item), costOf(item), title]),
    ...(why && label !== 'VERIFIED' ? [`  ${label ? `note: ${label}` : 'reason'}: ${oneLine(why)}`] : []),
    ...saidLines(item.said),
    ...item.logs.map((log) => `  log: ${log}`),
  ];
}

export function tokensLine(total: Spending): string {
  const { turns, tokens, unreported, costUsd } = total;
  if (turns === 0) return 'Tokens: none; no agent turn was taken.';
  const cost = costUsd === null ? '' : `; cost ${costOf(total)}`;
  if (tokens === null) return `Tokens: not reported for ${turns} turn(s)${cost}.`;
  return `Tokens: ${tokens} in ${turns - unreported} turn(s)${unreported ? `; ${unreported} more not reported` : ''}${cost}.`;
}

export function runShowDocument({ run, items, agents, total, usage, consoleLog }: RunReport): object {
  const tasks = items.map(({ spans: _spans, evidence: _evidence, ...item }) => item);
  const names = { run_id: run.id, spec_slug: /^spec:(.*)/s.exec(run.started.target)?.[1] ?? '', scopes: usage.scopes };
  return {
    schema: 'roundfix/runs-show/v1',
    ...runDocument(run),
    consoleLog,
    tasks,
    agents,
    total: { ...usage.total, ...total },
    ...names,
  };
}
