import type { ChalkInstance } from 'chalk';
import { needsLook } from '../gate/verdict.ts';
import type { ItemSettled, JournalRecord } from '../journal/events.ts';
import { oneLine } from '../system/text.ts';
import { formatStopwatch } from '../system/time.ts';
import { CORNERS, progressLine, progressOfTurn } from './progress-lines.ts';

interface Row {
  title: string;
  since: number;
  phase: string;
  activity?: string;
  /** Checks may sample the unchanged tree meanwhile, but the turn is what the row tells of. */
  inTurn?: boolean;
  /** Held back until a further turn follows. Without one, the failure that settles the row says the same. */
  rejection?: string;
}

interface Screen {
  columns: number;
  rows: number;
  now: number;
}

const SPINNER = [...'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'];
const BAR_WIDTH = 20;
/** The rows of a screen that are not for work in hand: the cursor's, the tally, and a few of the scrollback. */
const RESERVED_ROWS = 5;

/** What the live view knows of a Run: the work in hand, and a tally of the rest. */
export class Board {
  private readonly active = new Map<string, Row>();
  private readonly statuses = new Map<string, ItemSettled['status'] | 'pending'>();
  private since: number | undefined;
  /** A check that belongs to no item is under way, as the repository's is before any work. */
  private isCheckingEntry = false;
  private entryOutput: string | undefined;
  private tokens = 0;
  private costUsd = 0;

  constructor(private readonly chalk: ChalkInstance) {}

  /** Takes a record in, and returns the line that it leaves in the scrollback, if any. */
  observe(record: JournalRecord): string | undefined {
    const line = this.lastingLine(record);
    this.track(record);
    return line;
  }

  /** Two lines for each row where they all fit, and one where they do not. */
  draw(screen: Screen): string[] {
    if (this.since === undefined) return [];
    const rows = [...this.active];
    const room = Math.max(1, screen.rows - RESERVED_ROWS);
    const isRoomy = 2 * rows.length <= room;
    return [
      ...rows.slice(0, room).flatMap(([item, row]) => this.drawRow(item, row, screen, isRoomy)),
      ...(rows.length > room ? [this.chalk.dim(`  and ${rows.length - room} more`)] : []),
      ...(this.entryOutput ? [`  ${this.chalk.dim(oneLine(this.entryOutput, Math.max(10, screen.columns - 3)))}`] : []),
      this.drawTally(screen.now - this.since, screen.columns),
    ];
  }

  private track(record: JournalRecord): void {
    const row = 'item' in record && record.item ? this.active.get(record.item) : undefined;
    if (record.type === 'run-started' || record.type === 'run-ended') {
      this.since = record.type === 'run-started' ? Date.parse(record.time) : undefined;
      this.active.clear();
      this.statuses.clear();
    } else if (record.type === 'planned') {
      for (const { item, done } of record.items) this.statuses.set(item, done ? 'completed' : 'pending');
    } else if (record.type === 'item-started') {
      this.statuses.set(record.item, 'pending');
      this.active.set(record.item, { title: record.title, since: Date.parse(record.time), phase: 'preparing' });
    } else if (record.type === 'item-settled') {
      this.statuses.set(record.item, record.status);
      this.active.delete(record.item);
    } else if (record.type === 'turn-ended') {
      this.tokens += record.usage.estimated ? 0 : (record.usage.tokens ?? 0);
      this.costUsd += record.usage.costUsd ?? 0;
    }
    if (row && !(row.inTurn && record.type.startsWith('check'))) Object.assign(row, doing(record));
    if (record.type === 'check' && !this.statuses.has(record.item)) this.isCheckingEntry = record.phase === 'started';
    if (record.type === 'check') this.entryOutput = undefined;
    if (record.type === 'check-output' && !row) this.entryOutput = record.line;
  }

  private lastingLine(record: JournalRecord): string | undefined {
    const { chalk } = this;
    const line = progressLine(record);
    if (line === undefined) return undefined;
    if (record.type === 'run-started') return chalk.bold(line);
    if (record.type === 'item-settled') return this.settledLine(record);
    const warning = record.type === 'turn-started' ? this.active.get(record.item)?.rejection : undefined;
    if (warning || record.type === 'agent-selected') return `${chalk.yellow('!')} ${warning ?? line}`;
    return ['note', 'integrated', 'pushed', 'run-ended'].includes(record.type) ? chalk.dim(line) : undefined;
  }

  private settledLine({ item, status, label, commit, why, time }: ItemSettled & { time: string }): string {
    const { chalk } = this;
    const row = this.active.get(item);
    const name = `${chalk.bold(oneLine(item))}${row ? `  ${oneLine(row.title, 80)}` : ''}`;
    const took = row && formatStopwatch(Date.parse(time) - row.since);
    const facts = chalk.dim([commit?.slice(0, 7), took].filter(Boolean).join(' · '));
    if (status === 'skipped') return chalk.dim(`- ${oneLine(`${item} skipped${why ? `: ${why}` : ''}`)}`);
    if (status === 'failed') return `${chalk.red('✗')} ${name}  ${facts}\n  ${chalk.red(oneLine(why ?? 'failed'))}`;
    const tint = needsLook(label) ? chalk.yellow : chalk.green;
    return `${tint('✓')} ${name}  ${label ? `${tint(oneLine(label))} ` : ''}${facts}`;
  }

  private drawRow(item: string, row: Row, { columns, now }: Screen, isRoomy: boolean): string[] {
    const { chalk } = this;
    const name = oneLine(item, 40);
    const lead = `${chalk.cyan(SPINNER[Math.floor(now / 100) % SPINNER.length])} ${chalk.bold(name)}  `;
    const besideName = Math.max(10, columns - name.length - 5);
    const detail = [formatStopwatch(now - row.since), row.phase, row.activity].filter(Boolean).join(' · ');
    if (!isRoomy) return [lead + chalk.dim(oneLine(detail, besideName))];
    return [lead + oneLine(row.title, besideName), `  ${chalk.dim(oneLine(detail, Math.max(10, columns - 3)))}`];
  }

  private drawTally(elapsed: number, columns: number): string {
    const { chalk } = this;
    const width = Math.min(BAR_WIDTH, Math.floor(columns / 4));
    const all = [...this.statuses.values()];
    const count = (wanted: string): number => all.filter((status) => status === wanted).length;
    const cells = (items: number): number => Math.round((items / all.length) * width);
    const [done, lost] = [count('completed'), count('failed') + count('skipped')];
    const bar = (): string =>
      chalk.green('━'.repeat(cells(done))) +
      chalk.red('━'.repeat(cells(done + lost) - cells(done))) +
      chalk.dim('─'.repeat(width - cells(done + lost)));
    const facts = [
      this.isCheckingEntry && 'checking the repository',
      all.length > 0 && `${bar()} ${done}/${all.length}`,
      count('failed') > 0 && chalk.red(`${count('failed')} failed`),
      this.tokens > 0 && `${this.tokens.toLocaleString('en-US')} tokens`,
      this.costUsd > 0 && `$${this.costUsd.toFixed(2)}`,
      formatStopwatch(elapsed),
    ];
    return facts.filter(Boolean).join(chalk.dim(' · '));
  }
}

/** What a record changes in its item's row. */
function doing(record: JournalRecord): Partial<Row> {
  const now = (phase: string): Partial<Row> => ({
    phase,
    activity: undefined,
    inTurn: record.type === 'turn-started',
  });
  switch (record.type) {
    case 'activity':
      return { activity: record.summary };
    case 'check-output':
      return { activity: record.line };
    case 'turn-started':
      return { ...now(progressOfTurn(record)), rejection: undefined };
    case 'turn-ended':
      return now('judging');
    case 'check':
      if (record.phase === 'waiting') return now('waiting for its turn to be checked');
      return record.phase === 'started' ? now(`checking${CORNERS[record.corner]}`) : {};
    case 'verdict':
      return record.label ? now('landing') : { ...now('rejected'), rejection: progressLine(record) };
    default:
      return {};
  }
}
