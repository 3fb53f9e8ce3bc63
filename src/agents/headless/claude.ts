import type { Activity, Edit } from '../activity.ts';
import { errorEnding } from '../faults.ts';
import { at, type Fields, listAt, numberAt, textAt } from '../fields.ts';
import type { Setting } from '../setting.ts';
import { reportedUsage } from '../usage.ts';
import type { Dialect, Transcript } from './dialect.ts';

/** `claude -p`, with its stream of JSON events. */
export const claude: Dialect = {
  args({ selection: { model, effort }, fullAccess }: Setting, conversation: string | undefined): string[] {
    // It refuses the bypass to root. Nobody is there to ask, so whatever is not allowed here is denied.
    const mayBypass = fullAccess && process.getuid?.() !== 0;
    const allowed = fullAccess ? 'Bash,Read,Edit,Write,WebFetch,WebSearch' : 'Bash,Read,WebFetch,WebSearch';
    return [
      ...['-p', '--output-format', 'stream-json', '--verbose'],
      ...['--allowedTools', allowed, '--permission-mode', mayBypass ? 'bypassPermissions' : 'acceptEdits'],
      ...(model ? ['--model', model] : []),
      ...(effort ? ['--effort', effort] : []),
      ...(conversation ? ['--resume', conversation] : []),
    ];
  },

  read(event: Fields, transcript: Transcript): void {
    if (event.type === 'system' && event.subtype === 'init') {
      transcript.started = true;
      transcript.memory.id = textAt(event, 'session_id');
    } else if (event.type === 'assistant' || event.type === 'user') {
      for (const block of listAt(event, 'message', 'content')) readBlock(block, event, transcript);
    } else if (event.type === 'rate_limit_event' && textAt(event, 'rate_limit_info', 'status') === 'rejected') {
      const seconds = numberAt(event, 'rate_limit_info', 'resetsAt');
      transcript.resetsAt = seconds && seconds * 1000;
    } else if (event.type === 'result') {
      readResult(event, transcript);
    }
  },
};

function readBlock(block: unknown, event: Fields, { answer, activity, clock }: Transcript): void {
  const type = textAt(block, 'type');
  const isOwnWord = event.type === 'assistant' && !event.parent_tool_use_id && !event.error;
  if (type === 'text' && isOwnWord) answer.addMessage(textAt(block, 'text') ?? '');
  if (type === 'tool_result') clock.tool(textAt(block, 'tool_use_id') ?? '', false);
  if (type === 'tool_use') {
    clock.tool(textAt(block, 'id') ?? '', true);
    summarize(textAt(block, 'name') ?? 'tool', at(block, 'input'), activity);
  }
}

function summarize(tool: string, input: unknown, activity: Activity): void {
  const path = textAt(input, 'file_path') ?? textAt(input, 'notebook_path');
  const command = textAt(input, 'command');
  const subject = textAt(input, 'pattern') ?? textAt(input, 'url') ?? textAt(input, 'description') ?? '';
  if (path) activity.file(tool === 'Read' ? 'read' : 'edit', path, [input, ...listAt(input, 'edits')].flatMap(editIn));
  else if (command) activity.command(command);
  else activity.other(`${tool === 'Grep' || tool === 'Glob' ? 'search' : tool} ${subject}`);
}

function editIn(input: unknown): Edit[] {
  const after = textAt(input, 'new_string') ?? textAt(input, 'content');
  return after === undefined ? [] : [{ before: textAt(input, 'old_string') ?? '', after }];
}

function readResult(event: Fields, transcript: Transcript): void {
  const { agent, answer, memory, resetsAt } = transcript;
  transcript.usage = reportedUsage({
    inputTokens: numberAt(event, 'usage', 'input_tokens'),
    outputTokens: numberAt(event, 'usage', 'output_tokens'),
    cachedReadTokens: numberAt(event, 'usage', 'cache_read_input_tokens'),
    cachedWriteTokens: numberAt(event, 'usage', 'cache_creation_input_tokens'),
    costUsd: memory.growth('cost', numberAt(event, 'total_cost_usd') || undefined),
  });
  for (const denial of listAt(event, 'permission_denials')) {
    const subject = ['command', 'file_path', 'url'].flatMap((key) => textAt(denial, 'tool_input', key) ?? []);
    transcript.denied.push([textAt(denial, 'tool_name') ?? 'a tool', ...subject].join(' '));
  }
  const said = textAt(event, 'result') || listAt(event, 'errors').join('; ');
  // A failed request still has the subtype `success`.
  if (event.is_error === true) {
    const status = numberAt(event, 'api_error_status');
    transcript.ending = errorEnding(agent, said || String(event.subtype), { status, resetsAt });
    return;
  }
  if (answer.text === '') answer.add(said);
  transcript.ending = { kind: 'finished' };
}
