// Each vendor's streaming format, as far as the real clients need it. Every reply uses the same token counts.

export const TOKENS = { input: 100, cached: 40, output: 10 };

let serial = 0;
const newId = (prefix) => `${prefix}_${Date.now()}${++serial}`;
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, fields = {}) => `event: ${type}\n${data({ type, ...fields })}`;

const anthropic = {
  path: /\/v1\/messages(\?|$)/,
  isSideCall: (body) => !body.tools?.length,
  stream({ say, write, content, run }, body) {
    const tool = write ? ['Write', { file_path: write, content }] : run && ['Bash', { command: run }];
    const usage = { input_tokens: TOKENS.input, cache_read_input_tokens: TOKENS.cached, output_tokens: 0 };
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, content: [], usage };
    const block = tool
      ? { type: 'tool_use', id: newId('toolu'), name: tool[0], input: {} }
      : { type: 'text', text: '' };
    const delta = tool
      ? { type: 'input_json_delta', partial_json: JSON.stringify(tool[1]) }
      : { type: 'text_delta', text: say };
    return [
      event('message_start', { message }),
      event('content_block_start', { index: 0, content_block: block }),
      event('content_block_delta', { index: 0, delta }),
      event('content_block_stop', { index: 0 }),
      event('message_delta', {
        delta: { stop_reason: tool ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: TOKENS.output },
      }),
      event('message_stop'),
    ];
  },
  errors: {
    login: [401, { type: 'authentication_error', message: 'invalid x-api-key' }],
    quota: [400, { type: 'invalid_request_error', message: 'Your credit balance is too low to access the API.' }],
    'rate-limit': [429, { type: 'rate_limit_error', message: 'Slow down.' }],
    service: [500, { type: 'api_error', message: 'Something broke.' }],
    overload: [529, { type: 'overloaded_error', message: 'Overloaded' }],
    context: [400, { type: 'invalid_request_error', message: 'prompt is too long: 250000 tokens > 200000 maximum' }],
  },
};

const OPENAI_ERRORS = {
  login: [401, { type: 'invalid_request_error', code: 'invalid_api_key', message: 'Incorrect API key provided.' }],
  quota: [429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You exceeded your current quota.' }],
  'rate-limit': [429, { type: 'requests', code: 'rate_limit_exceeded', message: 'Rate limit reached for requests.' }],
  service: [500, { type: 'server_error', message: 'Something broke.' }],
  overload: [529, { type: 'server_error', message: 'Please come back later.' }],
  context: [
    400,
    {
      type: 'invalid_request_error',
      code: 'context_length_exceeded',
      message: 'Your input exceeds the context window of this model.',
    },
  ],
};

const responses = {
  path: /\/v1\/responses$/,
  isSideCall: (body) => Boolean(body.text?.format?.schema?.properties?.title),
  stream({ say, write, content, run }) {
    const added = content?.replace(/\n$/, '').replace(/^/gm, '+');
    const patch = `*** Begin Patch\n*** Add File: ${write}\n${added}\n*** End Patch`;
    const call = write
      ? `apply_patch(${JSON.stringify(patch)})`
      : run && `exec_command(${JSON.stringify({ cmd: run })})`;
    const id = newId('item');
    const item = call
      ? { type: 'custom_tool_call', call_id: id, name: 'exec', input: `text(await tools.${call})` }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: say }] };
    const text = [
      event('response.output_item.added', { item: { ...item, content: [] } }),
      event('response.output_text.delta', { item_id: id, delta: say }),
    ];
    const usage = {
      input_tokens: TOKENS.input + TOKENS.cached,
      input_tokens_details: { cached_tokens: TOKENS.cached },
      output_tokens: TOKENS.output,
      output_tokens_details: { reasoning_tokens: 4 },
      total_tokens: TOKENS.input + TOKENS.cached + TOKENS.output,
    };
    const response = { id: newId('resp') };
    return [
      event('response.created', { response }),
      ...(call ? [] : text),
      event('response.output_item.done', { item }),
      event('response.completed', { response: { ...response, usage } }),
    ];
  },
  errors: OPENAI_ERRORS,
};

const gemini = {
  path: /:streamGenerateContent/,
  isSideCall: (body) => !body.tools?.length,
  stream({ say, write, content, run }) {
    const functionCall = write
      ? { name: 'write_file', args: { file_path: write, content } }
      : run && { name: 'run_shell_command', args: { command: run } };
    const parts = [functionCall ? { functionCall } : { text: say }];
    const usageMetadata = {
      promptTokenCount: TOKENS.input + TOKENS.cached,
      cachedContentTokenCount: TOKENS.cached,
      candidatesTokenCount: TOKENS.output,
      totalTokenCount: TOKENS.input + TOKENS.cached + TOKENS.output,
    };
    return [data({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata })];
  },
  errors: {
    login: [400, { code: 400, status: 'INVALID_ARGUMENT', message: 'API key not valid. Please pass a valid API key.' }],
    quota: [429, { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'You exceeded your current quota.' }],
    'rate-limit': [429, { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'Slow down.' }],
    service: [500, { code: 500, status: 'INTERNAL', message: 'Something broke.' }],
  },
};

/** Several clients speak this protocol, each with its own names for a tool and its arguments. */
function chatTool(body, write, content, run) {
  const names = write ? ['write', 'write_file', 'create'] : ['bash', 'run_shell_command', 'shell'];
  const { name, parameters } = body.tools.map((tool) => tool.function).find((tool) => names.includes(tool.name));
  const folder = /[^\s"`:]*\/agent-\d+\/tree\/project/.exec(JSON.stringify(body.messages).replaceAll('\\n', ' '))?.[0];
  const path = folder ? `${folder}/${write}` : write;
  const values = { filePath: path, file_path: path, path, content, file_text: content, command: run, description: run };
  return [name, Object.fromEntries(Object.entries(values).filter(([key]) => key in parameters.properties))];
}

const chat = {
  path: /\/v1\/chat\/completions$/,
  isSideCall: (body) => !body.tools?.length,
  stream({ say, write, content, run }, body) {
    const tool = (write || run) && chatTool(body, write, content, run);
    const call = tool && {
      index: 0,
      id: newId('call'),
      type: 'function',
      function: { name: tool[0], arguments: JSON.stringify(tool[1]) },
    };
    const id = newId('chat');
    const usage = {
      prompt_tokens: TOKENS.input + TOKENS.cached,
      prompt_tokens_details: { cached_tokens: TOKENS.cached },
      completion_tokens: TOKENS.output,
    };
    return [
      data({ id, choices: [{ index: 0, delta: call ? { tool_calls: [call] } : { role: 'assistant', content: say } }] }),
      data({ id, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage }),
      'data: [DONE]\n\n',
    ];
  },
  errors: OPENAI_ERRORS,
};

export const WIRES = [anthropic, responses, gemini, chat];
