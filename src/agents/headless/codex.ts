import { errorEnding } from '../faults.ts';
import { at, type Fields, listAt, numberAt, textAt } from '../fields.ts';
import type { Memory } from '../memory.ts';
import type { Usage } from '../session.ts';
import type { Setting } from '../setting.ts';
import { less, reportedUsage } from '../usage.ts';
import type { Dialect, Transcript } from './dialect.ts';

const TOOLS = new Set(['command_execution', 'mcp_tool_call', 'collab_tool_call', 'web_search']);

/** `codex exec`, with its stream of JSON events. */
export const codex: Dialect = {
  args({ selection: { model, effort }, fullAccess }: Setting, conversation: string | undefined): string[] {
    const set = (key: string, value: string): string[] => ['-c', `${key}=${JSON.stringify(value)}`];
    return [
      ...['exec', ...(conversation ? ['resume'] : []), '--json', '--skip-git-repo-check'],
      // `resume` neither inherits the sandbox nor takes --sandbox, and without one every write fails quietly.
      ...set('sandbox_mode', fullAccess ? 'danger-full-access' : 'workspace-write'),
      ...(model ? ['--model', model] : []),
      ...(effort ? set('model_reasoning_effort', effort) : []),
      ...(conversation ? [conversation] : []),
      '-',
    ];
  },

  read(event: Fields, transcript: Transcript): void {
    if (event.type === 'thread.started') {
      transcript.started = true;
      transcript.memory.id = textAt(event, 'thread_id');
    } else if (event.type === 'item.started' || event.type === 'item.completed') {
      readItem(event.item, event.type === 'item.started', transcript);
    } else if (event.type === 'turn.completed') {
      transcript.usage = usageOfTurn(at(event, 'usage'), transcript.memory);
      transcript.ending = { kind: 'finished' };
    } else if (event.type === 'turn.failed') {
      transcript.ending = errorEnding(transcript.agent, textAt(event, 'error', 'message') ?? 'the turn failed');
    }
  },
};

function readItem(item: unknown, isStart: boolean, { answer, activity, clock, denied }: Transcript): void {
  const type = textAt(item, 'type') ?? '';
  if (TOOLS.has(type)) clock.tool(textAt(item, 'id') ?? '', isStart);
  if (textAt(item, 'status') === 'declined') denied.push(textAt(item, 'command') ?? type);
  if (isStart) {
    if (type === 'command_execution') activity.command(textAt(item, 'command') ?? '');
    if (type === 'mcp_tool_call') activity.other(textAt(item, 'tool') ?? 'tool');
  } else if (type === 'agent_message') {
    answer.addMessage(textAt(item, 'text') ?? '');
  } else if (type === 'file_change') {
    for (const change of listAt(item, 'changes')) {
      const verb = textAt(change, 'kind') === 'delete' ? 'delete' : 'edit';
      activity.file(textAt(item, 'status') === 'failed' ? `failed: ${verb}` : verb, textAt(change, 'path') ?? '');
    }
  }
}

/** It reports the whole conversation's totals, with cached tokens inside input and reasoning inside output. */
function usageOfTurn(totals: unknown, memory: Memory): Usage {
  const grown = (name: string): number | undefined => memory.growth(name, numberAt(totals, name));
  const [cachedReadTokens, thoughtTokens] = [grown('cached_input_tokens'), grown('reasoning_output_tokens')];
  return reportedUsage({
    inputTokens: less(grown('input_tokens'), cachedReadTokens),
    outputTokens: less(grown('output_tokens'), thoughtTokens),
    cachedReadTokens,
    thoughtTokens,
  });
}
