import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scriptedModel } from './model-server.ts';

const CACHE = join(tmpdir(), 'roundfix-test-clients');
const PLATFORM = `${process.platform}-${process.arch}`;

/** By program name. Install scripts are not run, so a native program is taken from its platform's package. */
export const CLIENTS = {
  'claude-agent-acp': { agent: 'claude', npm: '@agentclientprotocol/claude-agent-acp@0.101.0' },
  'codex-acp': { agent: 'codex', npm: '@agentclientprotocol/codex-acp@2.13.0' },
  claude: {
    agent: 'claude',
    npm: '@anthropic-ai/claude-code@2.1.358',
    path: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  },
  codex: { agent: 'codex', npm: '@openai/codex@0.177.3' },
  gemini: { agent: 'gemini', npm: '@google/gemini-cli@0.72.0', optional: true },
  opencode: { agent: 'opencode', npm: 'opencode-ai@1.19.5', path: `opencode-${PLATFORM}/bin/opencode`, optional: true },
  copilot: { agent: 'copilot', npm: '@github/copilot@1.0.102', optional: true },
  qwen: { agent: 'qwen', npm: '@qwen-code/qwen-code@0.24.4', optional: true },
  goose: { agent: 'goose', npm: `@aaif/goose-binary-${PLATFORM}@0.20.1`, optional: true },
};

export const isLeftOut = (program) => CLIENTS[program].optional && process.env.ROUNDFIX_TEST_ALL_AGENTS !== '1';

/**
 * Puts a real client on the scratch PATH, with a dummy key and a model that follows `steps` (see `scriptedModel`).
 * Returns that model. `--agent CLIENTS[program].agent` then uses it.
 * With `isolated: false`, the caller must put `isolation(model)` around whatever starts the client.
 */
export async function realClient(scratch, program, steps = [], { isolated = true } = {}) {
  const path = await install(program);
  const model = await scriptedModel(scratch, steps);
  const { env, files } = SETTINGS[CLIENTS[program].agent](`http://127.0.0.1:${model.port}`);
  const line = [...(isolated ? isolation(model) : []), path].map((word) => `'${word}'`).join(' ');
  mkdirSync(scratch.path('../tmp'), { recursive: true });
  scratch.write({ ...files, [`../bin/${program}`]: `#!/bin/sh\nexec ${line} "$@"\n` });
  // A sandbox shows only those temporary folders that the environment names.
  Object.assign(
    scratch.env,
    { TMPDIR: scratch.path('../tmp'), SHELL: '/bin/bash', NO_BROWSER: '1', CLIENTS: CACHE },
    env,
  );
  return model;
}

async function install(program) {
  const { npm, path = `.bin/${program}` } = CLIENTS[program];
  const folder = join(CACHE, npm.replace(/^@/, '').replace('/', '-'));
  if (!existsSync(folder)) {
    mkdirSync(CACHE, { recursive: true });
    const partial = mkdtempSync(`${folder}.`);
    try {
      writeFileSync(join(partial, 'package.json'), '{}');
      await promisify(execFile)('npm', ['install', '--prefix', partial, '--ignore-scripts', '--no-audit', npm]);
      // Another test file may have been quicker.
      if (!existsSync(folder)) renameSync(partial, folder);
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
  }
  return join(folder, 'node_modules', path);
}

/** The start of a command line that leaves a client no network but its model, where this machine allows that. */
export function isolation({ socket, port }) {
  const ip = ['/usr/sbin/ip', '/sbin/ip', '/usr/bin/ip'].find((path) => existsSync(path));
  const flag =
    ip && ['-n', '-rn'].find((way) => spawnSync('unshare', [way, ip, 'link', 'set', 'lo', 'up']).status === 0);
  if (flag)
    return ['unshare', flag, process.execPath, join(import.meta.dirname, 'loopback-only.mjs'), ip, socket, port];
  console.warn('No network namespace here: only its settings keep the client on loopback.');
  return [];
}

const switchedOn = (...names) => Object.fromEntries(names.map((name) => [name, '1']));

const SETTINGS = {
  claude: (url) => ({
    env: {
      ANTHROPIC_API_KEY: 'dummy',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_MAX_RETRIES: '1',
      ...switchedOn(
        'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
        'DISABLE_TELEMETRY',
        'DISABLE_ERROR_REPORTING',
        'DISABLE_AUTOUPDATER',
      ),
    },
  }),
  codex: (url) => ({
    env: { OPENAI_API_KEY: 'dummy' },
    files: {
      '../home/.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
chatgpt_base_url = "${url}/chatgpt"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 1
`,
    },
  }),
  gemini: (url) => ({
    // With no model named, it asks a second model to choose one.
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' },
    files: {
      '../home/.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, maxAttempts: 1 },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    },
  }),
  copilot: (url) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'one',
    },
    files: { '../home/.copilot/config.json': '{}' },
  }),
  qwen: (url) => ({
    env: { OPENAI_API_KEY: 'dummy', OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'one' },
    files: {
      '../home/.qwen/settings.json': JSON.stringify({
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
        model: { generationConfig: { maxRetries: 0 } },
      }),
    },
  }),
  goose: (url) => ({
    env: { OPENAI_API_KEY: 'dummy', OPENAI_HOST: url, ...switchedOn('GOOSE_TELEMETRY_OFF', 'GOOSE_DISABLE_KEYRING') },
    files: {
      '../home/.config/goose/config.yaml': 'GOOSE_PROVIDER: openai\nGOOSE_MODEL: one\nGOOSE_TELEMETRY_ENABLED: false\n',
    },
  }),
  opencode: (url) => ({
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'scripted/one',
        enabled_providers: ['scripted'],
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: { one: {} },
          },
        },
      }),
      ...switchedOn('OPENCODE_PURE'),
      ...switchedOn(
        ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE'].map(
          (part) => `OPENCODE_DISABLE_${part}`,
        ),
      ),
    },
  }),
};
