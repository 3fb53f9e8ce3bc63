import { type ClientContext, RequestError } from '@agentclientprotocol/sdk';
import { BUILT_IN_AGENTS } from '../catalog.ts';
import { listAt, textAt } from '../fields.ts';
import { requireOffered } from '../offer.ts';
import type { Setting } from '../setting.ts';
import type { Opened } from './handshake.ts';

/** Sets the mode, model and effort. A resumed session may have lost them, so this follows every opening. */
export async function tune(agent: ClientContext, opened: Opened, setting: Setting): Promise<void> {
  const { model, effort } = setting.selection;
  await setMode(agent, opened, setting);
  // Which efforts there are depends on the model.
  const reply = (model && (await setModel(agent, opened, model, setting))) || opened.reply;
  if (effort) await setOption(agent, opened, findOption(reply, 'thought_level'), 'reasoning effort', effort);
}

async function setMode(agent: ClientContext, { sessionId, reply }: Opened, setting: Setting): Promise<void> {
  const { working = [], fullAccess = [] } = BUILT_IN_AGENTS.get(setting.selection.agent)?.modes ?? {};
  const offered = listAt(reply, 'modes', 'availableModes').map((mode) => textAt(mode, 'id'));
  const modeId = [...(setting.fullAccess ? fullAccess : []), ...working].find((id) => offered.includes(id));
  if (modeId === undefined || modeId === textAt(reply, 'modes', 'currentModeId')) return;
  try {
    await agent.request('session/set_mode', { sessionId, modeId });
  } catch (error) {
    // In a stricter mode it only asks us more often.
    if (!(error instanceof RequestError)) throw error;
  }
}

async function setModel(agent: ClientContext, opened: Opened, model: string, setting: Setting): Promise<unknown> {
  const option = findOption(opened.reply, 'model');
  if (option) return setOption(agent, opened, option, 'model', model);

  const models = listAt(opened.reply, 'models', 'availableModels').flatMap((entry) => textAt(entry, 'modelId') ?? []);
  if (models.length === 0 && BUILT_IN_AGENTS.get(setting.selection.agent)?.modelVariable) return undefined;
  // Gemini would accept any name here, and fail only at the first request.
  requireOffered('model', model, models);
  await agent.request('session/set_model', { sessionId: opened.sessionId, modelId: model });
  return undefined;
}

/** Returns the agent's reply, where that lists its options anew. */
async function setOption(
  agent: ClientContext,
  { sessionId }: Opened,
  option: unknown,
  what: string,
  wanted: string,
): Promise<unknown> {
  const entries = listAt(option, 'options').flatMap((entry) => [entry, ...listAt(entry, 'options')]);
  const offered = entries.flatMap((entry) => textAt(entry, 'value') ?? []);
  // Some values are ids that nobody would type, such as Qwen's `$runtime|openai|<model>(openai)`.
  const named = entries.find((entry) => textAt(entry, 'name') === wanted);
  const value = offered.includes(wanted) ? wanted : (textAt(named, 'value') ?? wanted);
  requireOffered(what, value, offered);
  const configId = textAt(option, 'id') ?? '';
  const reply = await agent.request('session/set_config_option', { sessionId, configId, value });
  return listAt(reply, 'configOptions').length > 0 ? reply : undefined;
}

/** Ids differ from agent to agent; categories do not. */
function findOption(reply: unknown, category: 'model' | 'thought_level'): unknown {
  const options = listAt(reply, 'configOptions');
  const usualIds = category === 'model' ? ['model'] : ['effort', 'reasoning_effort'];
  return (
    options.find((option) => textAt(option, 'category') === category) ??
    options.find((option) => usualIds.includes(textAt(option, 'id') ?? ''))
  );
}
