import { readTemplate } from '../../system/templates.ts';
import { formatDuration } from '../../system/time.ts';
import type { ItemReport, RunReport } from '../../workflows/runs/run-report.ts';
import { diffstatText } from '../figures.ts';
import { elapsedMs, stateOf } from '../run-list.ts';
import { cacheHitsOf, costOf, timeOf, tokensOf } from '../run-show.ts';
import { graph } from './graph.ts';
import { html, Markup } from './markup.ts';
import { timeline } from './timeline.ts';

const DIFF_LINES = 2000;

/** By which an earlier page is told from a file of the user's. */
export const PAGE_MARK = '<meta name="generator" content="Roundfix">';

/** One page that needs no other file, runs no script and may fetch nothing. `diffs` holds a patch by item. */
export function runPage(report: RunReport, diffs: ReadonlyMap<string, Buffer>): string {
  const { run, items, total } = report;
  const { kind, target, branch, time } = run.started;
  const spent = [tokensOf(total), costOf(total)].filter((fact) => fact !== '-');
  const facts = [
    run.id,
    branch,
    `${time.slice(0, 16).replace('T', ' ')} UTC`,
    formatDuration(elapsedMs(run)),
    run.ended?.changes && diffstatText(run.ended.changes),
    ...spent,
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">${new Markup(PAGE_MARK)}
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${kind} ${target}: ${stateOf(run)}</title><style>${new Markup(readTemplate('run-page.css'))}</style></head><body>
<h1>${kind} ${target} <span class="badge ${stateOf(run) === 'Clean' ? 'completed' : 'interrupted'}">${stateOf(run)}</span></h1>
<p class="quiet">${facts.filter(Boolean).join(' · ')}</p>
${run.ended?.reason && html`<p>${run.ended.reason}</p>`}
<h2>Graph</h2><div class="scroll">${graph(items)}</div>
<h2>Timeline</h2>${timeline(report)}
<h2>Agents</h2>${agentTable(report)}
<h2>Work</h2>${items.map((item, index) => section(item, index, diffs.get(item.id)?.toString()))}
</body></html>
`.source;
}

function agentTable({ agents }: RunReport): Markup {
  const rows = agents.map((use) => [use.agent, use.turns, use.tokens ?? 'not reported', costOf(use), cacheHitsOf(use)]);
  return html`<table><tr>${['Agent', 'Turns', 'Tokens', 'Cost', 'Cache hits'].map((name) => html`<th>${name}</th>`)}</tr>
${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</table>`;
}

function section(item: ItemReport, index: number, diff: string | undefined): Markup {
  const { id, title, status, label, why, said, commit, attempts } = item;
  const facts = [commit?.slice(0, 7) ?? '-', `${attempts} attempt(s)`, timeOf(item), tokensOf(item), costOf(item)];
  return html`<section id="item-${index}"><h3>${id} — ${title} <span class="badge ${status}">${label ?? status}</span></h3>
<p class="quiet">${facts.filter((fact) => fact !== '-').join(' · ')}</p>${why && html`<p>${why}</p>`}
${said && html`<blockquote aria-label="What the agent said">${said}</blockquote>`}
${diff && html`<details open><summary>${commit ? 'The commit' : 'The work that did not land'}</summary>${patch(diff)}</details>`}</section>
`;
}

function patch(diff: string): Markup {
  const lines = diff.trimEnd().split('\n');
  const rest = lines.length - DIFF_LINES;
  const shown = lines
    .slice(0, DIFF_LINES)
    .map((line) => html`<span class="${tintOf(line)}">${line.slice(0, 2000)}\n</span>`);
  return html`<pre>${shown}${rest > 0 && `… ${rest} more lines; \`roundfix runs diff\` prints them all.`}</pre>`;
}

function tintOf(line: string): string {
  if (line.startsWith('diff --git ')) return 'file';
  if (/^(@@|index |--- (a\/|\/dev)|\+\+\+ (b\/|\/dev)|new file|deleted file)/.test(line)) return 'quiet';
  return { '+': 'added', '-': 'removed' }[line.charAt(0)] ?? '';
}
