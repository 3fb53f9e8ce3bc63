import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import { Activity } from '../activity.ts';
import { AnswerText } from '../answer.ts';
import { BUILT_IN_AGENTS } from '../catalog.ts';
import { errorEnding, faultEnding } from '../faults.ts';
import { at, type Fields, numberAt, textAt } from '../fields.ts';
import type { TurnEnding } from '../session.ts';
import type { Setting } from '../setting.ts';
import type { TurnClock } from '../turn-clock.ts';
import { ToolCalls } from './tool-calls.ts';
import { addRequest, type Spending } from './usage.ts';

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

const QUIET_RETRIES = 4;

/** One prompt, and all that the agent sends until it answers. Updates at any other time are replays or noise. */
export class Exchange {
  readonly answer = new AnswerText();
  readonly spending: Spending = {};
  readonly denied: string[] = [];
  hasUsedTools = false;
  private readonly tools: ToolCalls;
  private messageId: string | undefined;
  private hasSystemError = false;
  /** An error that the agent sent as if it were its answer, unless more has followed. */
  private lastError: string | undefined;
  private retries = 0;

  constructor(
    private readonly setting: Setting,
    private readonly clock: TurnClock,
  ) {
    this.tools = new ToolCalls(new Activity(setting.cwd, setting.onActivity));
  }

  read(update: Fields): void {
    this.clock.heard();
    const kind = update.sessionUpdate;
    const request = at(update, '_meta', 'usage');
    if (/_chunk$|^tool_call/.test(String(kind))) [this.retries, this.lastError] = [0, undefined];
    if (request && kind === 'agent_message_chunk')
      this.spending.requests = addRequest(this.spending.requests ?? {}, request);
    if (kind === 'agent_message_chunk') {
      this.readText(update);
    } else if (kind === 'tool_call' || kind === 'tool_call_update') {
      const id = textAt(update, 'toolCallId') ?? '';
      this.hasUsedTools = true;
      if (kind === 'tool_call') this.answer.endMessage();
      this.clock.tool(id, this.tools.update(id, update));
    } else if (kind === 'usage_update' && textAt(update, 'cost', 'currency') === 'USD') {
      this.spending.totalCost = numberAt(update, 'cost', 'amount') || this.spending.totalCost;
    } else if (textAt(update, '_meta', 'codex', 'threadStatus', 'type') === 'systemError') {
      this.hasSystemError = true;
      this.answer.endMessage();
    }
  }

  /** For an agent that retries a failing request for ever, and says so only in its log. */
  readLog(line: string): void {
    const { agent } = this.setting.selection;
    const said = BUILT_IN_AGENTS.get(agent)?.retryLog?.exec(line)?.[1];
    if (said === undefined) return;
    const read = errorEnding(agent, said);
    const ending = read.kind === 'fault' ? read : faultEnding(agent, 'service', said);
    if (ending.fault.kind === 'quota' || ++this.retries >= QUIET_RETRIES) this.clock.stop(ending);
  }

  private readText(update: Fields): void {
    const text = textAt(update, 'content', 'text') ?? '';
    const { notice, error } = BUILT_IN_AGENTS.get(this.setting.selection.agent)?.inAnswer ?? {};
    const isNotice = notice?.test(text) || textAt(update, '_meta', 'claudeCode', 'kind') === 'informational';
    if (error?.test(text)) this.lastError = text;
    const isSubagent = textAt(update, '_meta', 'claudeCode', 'parentToolUseId') !== undefined;
    if (text === '' || isNotice || isSubagent || /^\[MODE_UPDATE\] \w+\s*$/.test(text)) return;
    const messageId = textAt(update, 'messageId');
    if (messageId !== this.messageId) this.answer.endMessage();
    this.messageId = messageId;
    this.answer.add(text);
  }

  /** Nobody is there to ask, so all is allowed, once, but for an edit outside the workspace. */
  permit({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    this.clock.heard();
    const refuses = !this.setting.fullAccess && this.tools.leavesWorkspace(toolCall.toolCallId, toolCall);
    if (refuses) this.denied.push(`${toolCall.title ?? 'an edit'} (outside its workspace)`);
    // Ids and order vary. "Always" comes last, since some agents save it in their settings.
    const kinds = refuses ? ['reject_once', 'reject_always'] : ['allow_once', 'allow_always'];
    const [option] = kinds.flatMap((kind) => options.filter((offered) => offered.kind === kind));
    if (!option || this.clock.signal.aborted) return CANCELLED;
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  ending(stopReason: string | undefined): TurnEnding {
    const { agent } = this.setting.selection;
    // Codex ends a turn normally after a 429 or a 500, with the error as its last message.
    if (this.hasSystemError) return errorEnding(agent, this.answer.lastMessage || 'system error');
    if (this.lastError) return errorEnding(agent, this.lastError);
    if (stopReason === 'refusal')
      return { kind: 'failed', message: `${agent} refused: ${this.answer.lastMessage}`, cause: 'refusal' };
    // It stopped for want of room, not because it was done.
    if (stopReason === 'max_tokens' || stopReason === 'max_turn_requests')
      return faultEnding(agent, 'context', `its turn ended with ${stopReason}`);
    // Codex also takes a refused permission for a cancelled turn.
    if (stopReason === 'cancelled' && this.denied.length === 0)
      return { kind: 'failed', message: `${agent} cancelled its turn` };
    return { kind: 'finished' };
  }
}
