import { oneLine } from '../../system/text.ts';
import type { ItemReport } from '../../workflows/runs/run-report.ts';
import { html, type Markup } from './markup.ts';

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [210, 48, 50, 14];

interface Node {
  item: ItemReport;
  column: number;
  x: number;
  y: number;
}

/** The items as boxes, each to the right of all that it needs. */
export function graph(items: readonly ItemReport[]): Markup {
  const nodes = layOut(items);
  const all = [...nodes.values()];
  const edges = all.flatMap((node) =>
    node.item.needs.flatMap((need) => nodes.get(need) ?? []).map((from) => edge(from, node)),
  );
  const width = Math.max(0, ...all.map(({ x }) => x)) + WIDTH + 2;
  const height = Math.max(0, ...all.map(({ y }) => y)) + HEIGHT + 2;
  return html`<svg class="graph" width="${width}" height="${height}" aria-label="Task graph">${edges}${all.map(box)}</svg>`;
}

/** A plan lists its items after their needs, so one pass places them. */
function layOut(items: readonly ItemReport[]): Map<string, Node> {
  const nodes = new Map<string, Node>();
  const filled: number[] = [];
  for (const item of items) {
    const column = Math.max(-1, ...item.needs.map((need) => nodes.get(need)?.column ?? -1)) + 1;
    const row = filled[column] ?? 0;
    filled[column] = row + 1;
    nodes.set(item.id, { item, column, x: 1 + column * (WIDTH + GAP_X), y: 1 + row * (HEIGHT + GAP_Y) });
  }
  return nodes;
}

function edge(from: Node, to: Node): Markup {
  const [x, y, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const bend = (x + to.x) / 2;
  return html`<path d="M${x} ${y}C${bend} ${y} ${bend} ${endY} ${to.x} ${endY}"/>`;
}

function box({ item, x, y }: Node, index: number): Markup {
  return html`<a href="#item-${index}" class="${item.status}"><title>${item.id} ${item.status}: ${item.title}</title>
<rect x="${x}" y="${y}" width="${WIDTH}" height="${HEIGHT}" rx="6"/>
<text class="id" x="${x + 10}" y="${y + 20}">${oneLine(item.id, 14)} · ${item.label ?? item.status}</text>
<text x="${x + 10}" y="${y + 37}">${oneLine(item.title, 28)}</text></a>`;
}
