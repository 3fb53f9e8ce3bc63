import { formatStopwatch } from '../../system/time.ts';
import type { RunReport, Span } from '../../workflows/runs/run-report.ts';
import { elapsedMs } from '../run-list.ts';
import { html, type Markup } from './markup.ts';

const LEGEND: Record<Span['kind'], string> = {
  turn: 'agent turn',
  passed: 'check passed',
  failed: 'check failed',
  sample: 'check on a tree to compare with',
};

/** A lane for each item that was worked on, with its turns and checks where they fell in the Run. */
export function timeline({ run, items }: RunReport): Markup {
  const [start, length] = [Date.parse(run.started.time), Math.max(1, elapsedMs(run))];
  const share = (milliseconds: number): string => `${((100 * milliseconds) / length).toFixed(2)}%`;
  const bar = ({ kind, what, from, to }: Span): Markup =>
    html`<i class="${kind}" style="left:${share(from - start)};width:${share(to - from)}" title="${what}: ${((to - from) / 1000).toFixed(1)} s"></i>`;
  const lanes = items
    .filter(({ spans }) => spans.length > 0)
    .map(({ id, spans }) => html`<b>${id}</b><div class="lane">${spans.map(bar)}</div>`);
  const legend = Object.entries(LEGEND).map(([kind, text]) => html`<span><i class="${kind}"></i>${text}</span>`);
  return html`<div class="timeline">${lanes}<b></b><div class="axis"><span>0:00</span>${legend}<span>${formatStopwatch(length)}</span></div></div>`;
}
