import type { AgentSelected, Checked, ItemSettled, JournalRecord, TurnEnded, TurnStarted } from '../journal/events.ts';
import { oneLine } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';

const TURNS = { work: 'working', feedback: 'feedback turn', conflict: 'resolving a conflict' };
const ENDINGS = { finished: 'finished', idle: 'fell silent', timeout: 'ran out of time', failed: 'failed' };

export const CORNERS: Record<Checked['corner'], string> = {
  before: ' on the unchanged tree',
  after: '',
  'tests-only': ' with only the new tests',
  'source-only': ' with the old tests',
  canary: ' on a tree broken on purpose',
};

/** A record as one safe line, or undefined where it says nothing that a person would miss. */
export function progressLine(record: JournalRecord): string | undefined {
  const text = describe(record);
  if (text === undefined) return undefined;
  return oneLine('item' in record && record.item ? `${record.item}: ${text}` : text, 1000);
}

/** A line as logs hold it, led by its UTC time of day. */
export function stamped(time: string, line: string): string {
  return `[${time.slice(11, 19)}] ${line}\n`;
}

function describe(record: JournalRecord): string | undefined {
  switch (record.type) {
    case 'run-started':
      return `Run ${record.run}: ${record.kind} ${record.target}${record.branch ? ` on ${record.branch}` : ''}`;
    case 'run-ended':
      return `Run reached ${record.outcome}${record.reason ? `: ${record.reason}` : '.'}`;
    case 'item-started':
      return `${record.continues ? `continuing from Run ${record.continues}` : 'started'} — ${record.title}`;
    case 'agent-selected':
      return selection(record);
    case 'turn-started':
      return progressOfTurn(record);
    case 'turn-ended':
      return turnEnding(record);
    case 'activity':
      return record.summary;
    case 'check':
      return checkResult(record);
    case 'verdict':
      return record.label || record.reason === 'blocked' ? undefined : `rejected (${record.reason}): ${record.why}`;
    case 'item-settled':
      return settlement(record);
    case 'integrated':
      return `${record.branch} is now at ${record.commit.slice(0, 7)}`;
    case 'pushed':
      return `pushed ${record.remote}/${record.branch}`;
    case 'pull-request':
      return `pull request #${record.number}: ${record.url}`;
    case 'queued':
      return `waiting for its turn: runs.max_active is ${record.limit}`;
    case 'answered':
      return `passing on your message: ${oneLine(record.text, 120)}`;
    case 'note':
      return record.text;
    default:
      return undefined;
  }
}

export function progressOfTurn({ agent, purpose }: TurnStarted): string {
  return `${agent} ${TURNS[purpose]}`;
}

function selection({ status, index, agent, fault, reason }: AgentSelected): string | undefined {
  if (status === 'failed') return `${agent} is unavailable${fault ? ` (${fault})` : ''}${reason ? `: ${reason}` : ''}`;
  return index > 0 ? `falling back to ${agent}` : undefined;
}

function turnEnding({ agent, ending, message, usage }: TurnEnded): string {
  const how = ending === 'fault' ? 'could not work' : ENDINGS[ending];
  const spent = usage.tokens === undefined || usage.estimated ? '' : ` (${usage.tokens} tokens)`;
  return `${agent} ${how}${spent}${message ? `: ${message}` : ''}`;
}

function checkResult({ phase, corner, command, exitCode, timedOut, durationMs = 0 }: Checked): string | undefined {
  if (phase === 'started') return `checking${CORNERS[corner]}`;
  if (phase === 'waiting' || command === undefined) return undefined;
  const what = `\`${oneLine(command, 120)}\`${CORNERS[corner]}`;
  const result = phase === 'command-passed' ? 'passed' : timedOut ? 'timed out' : `exited ${exitCode}`;
  return `${what} ${result}${durationMs < 1000 ? '' : ` in ${formatDuration(durationMs)}`}`;
}

function settlement({ status, label, commit, reason, why }: ItemSettled): string {
  if (reason === 'blocked') return `needs an answer: ${why}`;
  if (status !== 'completed') return `${status}${why ? `: ${why}` : ''}`;
  return ['completed', label, commit?.slice(0, 7)].filter(Boolean).join(' ');
}
