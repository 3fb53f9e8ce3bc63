import { shorten } from '../agents/shorten.ts';
import { oneLine, stripControls } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import type { State, StatusItem } from '../workflows/status/item.ts';
import { amountText, diffstatText } from './figures.ts';
import { saidLines } from './own-words.ts';
import { progressLine } from './progress-lines.ts';

type Paint = (style: 'bold' | 'dim' | (typeof COLORS)[State], text: string) => string;

const COLORS = {
  question: 'magenta',
  failed: 'red',
  look: 'yellow',
  ready: 'green',
  interrupted: 'yellow',
  running: 'cyan',
} as const;
const LONGEST_SUMMARY = 4000;
/** Questions are always shown whole. The others share this many lines of words, and past this many are only counted. */
const LINES_OF_WORDS = 25;
const MOST_OF_A_STATE = 10;

export function statusDocument(items: readonly StatusItem[]): object {
  return { schema: 'roundfix/status/v1', items: items.map(itemDocument) };
}

export function itemDocument(item: StatusItem): object {
  const { id, state, title, next, label = null, changes = null, cost, branch = null, pullRequest = null } = item;
  const words = state === 'question' ? item.said : item.said && shorten(item.said, LONGEST_SUMMARY, 80);
  const summary = [reasonOf(item), words].filter(Boolean).join('\n\n');
  const run = item.runs.at(-1)?.id ?? null;
  return { id, state, title, summary, next, label, diffstat: changes, cost, branch, pullRequest, run };
}

export function statusView(items: readonly StatusItem[], paint: Paint): string {
  if (items.length === 0) return 'Nothing is waiting for you. Hand over a job with `roundfix do "<request>"`.';
  const counts = new Map<State, number>();
  const shown = items.filter(({ state }) => {
    counts.set(state, (counts.get(state) ?? 0) + 1);
    return state === 'question' || (counts.get(state) ?? 0) <= MOST_OF_A_STATE;
  });
  const room = Math.max(Math.floor(LINES_OF_WORDS / shown.length), shown.length > MOST_OF_A_STATE ? 1 : 3);
  const tally = [...counts].map(([state, count]) => `${count} ${state}${state === 'question' && count > 1 ? 's' : ''}`);
  const rest = items.length - shown.length;
  const more = rest > 0 ? `; ${rest} older ones are only in \`roundfix status --json\`` : '';
  return [...shown.map((item) => itemLines(item, room, paint).join('\n')), tally.join(', ') + more].join('\n\n');
}

export function dismissedView(items: readonly StatusItem[]): string {
  const line = ({ id, title, branch, commits }: StatusItem): string =>
    `Dismissed ${id}: ${oneLine(title, 100)}${branch && commits?.length ? ` (${oneLine(branch)} is left as it is)` : ''}`;
  return items.map(line).join('\n');
}

function itemLines(item: StatusItem, room: number, paint: Paint): string[] {
  const { id, state, title, label, changes, branch, pullRequest, said, next, updated } = item;
  const since = (time: string): string => formatDuration(Date.now() - Date.parse(time));
  const started = item.runs.at(-1)?.started;
  const age = state === 'running' ? started && `for ${since(started)}` : updated && `${since(updated)} ago`;
  const onBranch = item.commits?.length ? branch : undefined;
  const facts = [label, changes?.files && diffstatText(changes), costText(item), onBranch, pullRequest, age];
  const reasons = reasonOf(item)?.split('\n').slice(0, Math.max(room, 3)) ?? [];
  return [
    `${paint(COLORS[state], state.toUpperCase())} ${paint('bold', id)} ${oneLine(title, 100)}`,
    `  ${paint('dim', oneLine(facts.filter(Boolean).join(' · ')))}`,
    ...reasons.map((line) => `  ${oneLine(line, 400)}`),
    ...saidLines(state === 'question' ? said : excerpt(said, room)),
    `  next: ${stripControls(next)}`,
  ];
}

function excerpt(words: string | undefined, lines: number): string | undefined {
  return words && shorten(words.replace(/\n{2,}/g, '\n'), lines * 160, lines);
}

function reasonOf({ why, latest, state }: StatusItem): string | undefined {
  if (state !== 'running') return why && stripControls(why);
  if (latest?.type === 'item-started') return 'starting';
  const doing = latest && progressLine('item' in latest ? { ...latest, item: '' } : latest);
  return doing ?? (latest ? 'checking' : 'starting');
}

function costText({ cost: { tokens, costUsd }, state }: StatusItem): string | undefined {
  if (costUsd !== null) return `$${amountText(costUsd)}`;
  if (tokens !== null) return `${tokens} tokens`;
  return state === 'running' ? undefined : 'cost not reported';
}
