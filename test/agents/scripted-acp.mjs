// An ACP agent for tests. The last line of each prompt is a function, which it calls with the means to answer.
// What it is sent is noted in $SCRATCH/acp, and $QUIRKS lists the ways in which it is to be odd.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const quirks = (process.env.QUIRKS ?? '').split(' ');
const waiting = new Map();
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (sessionUpdate, fields) =>
  send({ method: 'session/update', params: { sessionId: 's1', update: { sessionUpdate, ...fields } } });
const say = (text, more) => update('agent_message_chunk', { content: { type: 'text', text }, ...more });
const select = (id, category, values) => ({
  id,
  category,
  type: 'select',
  options: values.map((value) => ({ value })),
});
const models = select('brain', 'model', ['small', 'large']);
const opened = {
  sessionId: 's1',
  modes: { currentModeId: 'auto', availableModes: ['auto', 'acceptEdits', 'bypassPermissions'].map((id) => ({ id })) },
  ...(quirks.includes('model-list')
    ? { models: { availableModels: [{ modelId: 'small' }] } }
    : { configOptions: [models] }),
};

function askPermission(toolCall) {
  const options = ['allow_always', 'reject_once', 'allow_once'].map((kind) => ({
    optionId: `do-${kind}`,
    name: kind,
    kind,
  }));
  send({ id: 'p', method: 'session/request_permission', params: { sessionId: 's1', toolCall, options } });
  return new Promise((resolve) => waiting.set('p', (result) => resolve(result.outcome.optionId)));
}

function tellLogin() {
  const authStatus = quirks.includes('logged-out') ? { kind: 'none' } : { label: 'key' };
  send({ method: '_auth/status_update', params: { authStatus } });
}

/** Repeats old answers, one after another. It gives up after a stall, which no client could tell from the end. */
function replay(answers, last = Date.now()) {
  if (answers === 0 || Date.now() - last > 100) return;
  say('APPROVED');
  setTimeout(replay, 10, answers - 1, Date.now());
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'scripted', version: '1.2.3' },
    agentCapabilities: { loadSession: true, _meta: quirks.includes('late-login') ? { authStatus: {} } : {} },
  }),
  'session/new'() {
    if (quirks.includes('needs-login')) throw { code: -32000, message: 'Authentication required' };
    if (quirks.includes('late-login')) setTimeout(quirks.includes('dies') ? process.exit : tellLogin, 1000);
    else if (!quirks.includes('secretive')) tellLogin();
    return opened;
  },
  'session/load'() {
    if (quirks.includes('forgetful')) throw { code: -32603, message: 'Internal error' };
    replay(quirks.includes('long-history') ? 100 : 1);
    return opened;
  },
  'session/set_config_option': ({ value }) => ({
    configOptions: [models, ...(value === 'large' ? [select('depth', 'thought_level', ['low', 'high'])] : [])],
  }),
  async 'session/prompt'({ prompt: [{ text }] }) {
    const cancelled = new Promise((resolve) => waiting.set('cancel', () => resolve({ stopReason: 'cancelled' })));
    const script = new Function(`return ${text.split('\n').at(-1)}`)();
    return { stopReason: 'end_turn', ...(await script({ say, update, askPermission, cancelled, spawn })) };
  },
  'session/cancel': () => waiting.get('cancel')(),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync(`${process.env.SCRATCH}/acp`, `${line}\n`);
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)(result);
  try {
    const reply = (await methods[method]?.(params)) ?? {};
    if (id !== undefined) send({ id, result: reply });
  } catch (error) {
    send({ id, error });
  }
});
