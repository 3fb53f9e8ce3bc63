import { resolve } from 'node:path';
import type { AgentSelected, Checked, JournalRecord, Judged, RunEnded, TurnEnded } from '../journal/events.ts';
import { itemNamer } from '../journal/item-names.ts';
import type { RunFiles } from '../journal/run-folder.ts';
import { RoundfixError } from '../system/errors.ts';
import { threeDigits } from '../system/text.ts';

const CATEGORIES = ['task-status', 'batch', 'verification', 'outcome', 'agent-selection', 'usage'] as const;
const TEMPORARY_EXIT = 75;

type Category = (typeof CATEGORIES)[number];
type Fields = Record<string, string | number | boolean | undefined>;
type StreamEvent = [category: Category, fields: Fields, summary: string];

interface Scope {
  batch?: number;
  kind: string;
}

export function parseFilter(filter: string | undefined): ReadonlySet<string> {
  const names = filter?.split(',').map((name) => name.trim()) ?? CATEGORIES;
  const unknown = names.find((name) => !CATEGORIES.some((category) => category === name));
  if (unknown === undefined) return new Set(names);
  throw new RoundfixError('usage', unknown === '' ? 'an empty filter' : `unknown filter "${unknown}"`, {
    hint: `--filter takes any of these, joined by commas: ${CATEGORIES.join(', ')}.`,
  });
}

/** Turns one Run's journal into `roundfix-events/v1`: a line for each record at most, so that cursors only rise. */
export class EventStream {
  private readonly open = new Map<string, Scope>();
  private readonly named = itemNamer();

  constructor(
    private readonly runId: string,
    private readonly files: RunFiles,
    private readonly wanted: ReadonlySet<string>,
  ) {}

  /** The record's line with its end, or nothing. */
  line(record: JournalRecord): string {
    const event = this.project(this.named(record));
    if (!event || !this.wanted.has(event[0])) return '';
    const [category, fields, summary] = event;
    const { time, seq: cursor } = record;
    const line: Fields = { schema: 'roundfix-events/v1', run_id: this.runId, category, time, cursor };
    for (const name in fields) if (fields[name] !== '' && fields[name] !== 0) line[name] = fields[name];
    line.summary = summary;
    return `${JSON.stringify(line)}\n`;
  }

  private project(record: JournalRecord): StreamEvent | undefined {
    if (record.type === 'run-ended') return this.outcome(record);
    if (!('item' in record) || record.item === undefined) return undefined;
    if (record.type === 'item-started') this.open.set(record.item, { batch: record.batch, kind: record.kind });
    const scope = this.open.get(record.item) ?? { kind: 'task' };
    switch (record.type) {
      case 'item-started':
        return phase(record.item, scope, 'started', 'in_progress');
      case 'turn-started':
        if (record.purpose !== 'feedback' || !isTask(scope)) return undefined;
        return phase(record.item, scope, 'verification_feedback', 'in_progress');
      case 'item-settled':
        this.open.delete(record.item);
        if (!isTask(scope)) return phase(record.item, scope, record.status === 'failed' ? 'failed' : 'settled');
        return phase(record.item, scope, record.status === 'skipped' ? 'skipped' : 'settled', record.status);
      case 'check':
        // A Task's red on the unchanged tree is hoped for, and a supervisor would take it for the work's failure.
        return record.corner === 'after' || isRedOnEntry(record) ? this.check(record) : undefined;
      case 'verdict':
        return verdict(record, scope);
      case 'agent-selected':
        return selection(record, scope);
      case 'turn-ended':
        return usage(record, scope);
      default:
        return undefined;
    }
  }

  private check(check: Checked): StreamEvent {
    const { batch, attempt, retry, item, phase, command, log } = check;
    const [failed, temporary] = [phase === 'failed', check.exitCode === TEMPORARY_EXIT];
    const [classification, reason] = causeOf(check);
    const fields = {
      batch,
      attempt,
      retry,
      work_item: item,
      phase,
      mode: check.exclusive ? 'exclusive' : 'shared',
      classification,
      command,
      diagnostic_path: failed && log ? resolve(this.files.folder, log) : undefined,
      retry_available: temporary ? !check.exclusive : undefined,
      reason,
    };
    return ['verification', fields, `Verification attempt ${attempt} phase ${phase}.`];
  }

  private outcome({ outcome, reason, next, details }: RunEnded): StreamEvent {
    const places = { console_log: this.files.console, attach_command: `roundfix attach ${this.runId}` };
    return ['outcome', { outcome, reason, next_action: next, ...places, ...details }, `Run reached ${outcome}.`];
  }
}

const isTask = ({ kind }: Scope): boolean => kind === 'task' || kind === 'qa';

/** The second red in a row of the repository's check, before any work. */
function isRedOnEntry({ item, phase, retry, timedOut }: Checked): boolean {
  return item === 'repository' && phase === 'failed' && Boolean(retry || timedOut);
}

function causeOf(check: Checked): [classification?: string, reason?: string] {
  if (check.exitCode === TEMPORARY_EXIT) return ['temporary', 'temporary_verification_failure'];
  if (isRedOnEntry(check)) return ['precondition', 'repository_not_green_on_entry'];
  return [undefined, check.timedOut ? 'timeout' : undefined];
}

function phase(item: string, scope: Scope, phase: string, status?: string): StreamEvent {
  const { batch } = scope;
  if (!isTask(scope)) return ['batch', { batch, phase }, `Batch ${threeDigits(batch ?? 0)} phase ${phase}.`];
  return ['task-status', { batch, work_item: item, phase, status }, `Task ${item} phase ${phase} status ${status}.`];
}

function verdict({ item, attempt, label, reason, evidence }: Judged, { batch }: Scope): StreamEvent {
  const verdict = label ? 'passed' : 'failed';
  const proof = { command: evidence?.[0]?.command, diagnostic_path: evidence?.[0]?.log };
  const classification = reason === 'unrunnable' ? 'verification_unknown' : undefined;
  const fields = { batch, attempt, work_item: item, phase: 'verdict', classification, ...proof, verdict, reason };
  return ['verification', fields, `Verification attempt ${attempt} verdict: ${verdict}.`];
}

function scopeFields(item: string, scope: Scope): Fields {
  return { scope_kind: isTask(scope) ? scope.kind : 'review', scope_id: item };
}

function selection(selected: AgentSelected, scope: Scope): StreamEvent {
  const { item, agent, index, status } = selected;
  const fields = {
    ...scopeFields(item, scope),
    scope_identity: `${scopeFields(item, scope).scope_kind}:${item}`,
    work_category: selected.category,
    profile_source: selected.source,
    attempt: index + 1,
    selection_role: index === 0 ? 'preferred' : 'fallback',
    fallback_index: index,
    status,
    runtime: agent,
    model: selected.model,
    reasoning_effort: selected.effort,
    next_runtime: selected.next?.agent,
    next_model: selected.next?.model,
    next_reasoning_effort: selected.next?.effort,
    reason_code: selected.fault,
    reason: selected.reason,
  };
  return ['agent-selection', fields, `${item}: ${agent} is ${status === 'active' ? 'selected' : 'unavailable'}.`];
}

function usage({ item, agent, model, effort, usage }: TurnEnded, scope: Scope): StreamEvent {
  // An estimate serves the budget, and is nobody's report.
  const tokens = usage.estimated ? undefined : usage.tokens;
  const fields = {
    ...scopeFields(item, scope),
    runtime: agent,
    model,
    reasoning_effort: effort,
    token_basis: usage.basis,
    tokens,
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cached_read_tokens: usage.cachedReadTokens,
    cached_write_tokens: usage.cachedWriteTokens,
    thought_tokens: usage.thoughtTokens,
    cost_amount: usage.costUsd,
    cost_currency: usage.costUsd ? 'USD' : undefined,
  };
  return ['usage', fields, `${item} used ${tokens ?? 'an unknown number of'} tokens (${usage.basis})`];
}
