/** What Roundfix knows of an agent that needs no declaring. */
export interface BuiltInAgent {
  /** The command line that speaks ACP. */
  acp: readonly [program: string, ...args: string[]];
  /** The npm package that holds that program, at the version that our tests run. */
  npm?: string;
  /** The variables that may name its plain program, which is driven headless where there is no ACP adapter. */
  plain?: { protocol: 'claude' | 'codex'; variables: readonly string[]; adapterVariable: string };
  /** Where it keeps its login and its conversations: under HOME, unless `stateVariable` says otherwise. */
  state: readonly string[];
  stateVariable?: string;
  /** For an agent that cannot be told its model over ACP. */
  modelVariable?: string;
  /** Session modes, best first. `working` may edit and run commands, asking us where it must. */
  modes: { working: readonly string[]; fullAccess: readonly string[] };
  env?: Readonly<Record<string, string | undefined>>;
  /** It runs its commands in a sandbox of its own, which cannot start inside another. */
  hasOwnSandbox?: boolean;
  /** Another well-known program has the same name, so only its `state` shows that this is the one installed. */
  sharesName?: boolean;
  /** What its ACP `usage` means, where that is not "this turn, without cached tokens". */
  usage?: { includesCached?: boolean; covers?: 'last-request' | 'conversation' };
  /** It is known to say what a turn cost. */
  reportsCost?: boolean;
  /** The client's own messages, for one that sends them as pieces of the model's answer. */
  inAnswer?: { notice?: RegExp; error: RegExp };
  /** The ACP `authenticate` method that takes a key from one of these variables. */
  apiKey?: { method: string; variables: readonly string[] };
  /** Finds, on a line of its stderr, the error behind a retry that it tells us nothing else of. */
  retryLog?: RegExp;
  login: string;
  /** The command that logs in, among the programs that `npm` installs. */
  packagedLogin?: string;
}

/** In the order in which an installed one is picked. */
export const BUILT_IN_AGENTS: ReadonlyMap<string, BuiltInAgent> = new Map<string, BuiltInAgent>([
  [
    'claude',
    {
      acp: ['claude-agent-acp'],
      npm: '@agentclientprotocol/claude-agent-acp@0.101.0',
      plain: {
        protocol: 'claude',
        variables: ['ROUNDFIX_CLAUDE_BIN', 'RABADON_CLAUDE_BIN'],
        adapterVariable: 'CLAUDE_CODE_EXECUTABLE',
      },
      state: ['.claude', '.claude.json'],
      stateVariable: 'CLAUDE_CONFIG_DIR',
      // Its own default, `auto`, pays a second model to judge each command. Root is not offered the bypass.
      modes: { working: ['acceptEdits', 'default'], fullAccess: ['bypassPermissions'] },
      env: {
        // With this inherited from a Claude Code that started us, it takes itself to be nested.
        CLAUDECODE: undefined,
        // After each turn it would send the whole conversation again, to guess what a person might type next.
        CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
      },
      reportsCost: true,
      login: 'Run `claude` and type /login, or set ANTHROPIC_API_KEY',
      packagedLogin: 'claude-agent-acp --cli auth login',
    },
  ],
  [
    'codex',
    {
      acp: ['codex-acp'],
      npm: '@agentclientprotocol/codex-acp@2.13.0',
      plain: { protocol: 'codex', variables: ['CODEX_PATH'], adapterVariable: 'CODEX_PATH' },
      state: ['.codex'],
      stateVariable: 'CODEX_HOME',
      hasOwnSandbox: true,
      modes: { working: ['workspace-write', 'agent'], fullAccess: ['agent-full-access', 'full-access'] },
      apiKey: { method: 'api-key', variables: ['CODEX_API_KEY', 'OPENAI_API_KEY'] },
      login: 'Run `codex login`, or set CODEX_API_KEY',
      packagedLogin: 'codex login',
    },
  ],
  [
    'gemini',
    {
      acp: ['gemini', '--acp'],
      npm: '@google/gemini-cli@0.72.0',
      state: ['.gemini'],
      modes: { working: ['autoEdit'], fullAccess: ['yolo'] },
      // Every workspace is a folder that it has never seen, and it will not edit in one that is not trusted.
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      usage: { includesCached: true },
      apiKey: { method: 'gemini-api-key', variables: ['GEMINI_API_KEY'] },
      login: 'Run `gemini` and sign in, or set GEMINI_API_KEY',
      packagedLogin: 'gemini',
    },
  ],
  [
    'opencode',
    {
      acp: ['opencode', 'acp', '--print-logs', '--log-level', 'ERROR'],
      npm: 'opencode-ai@1.19.5',
      state: ['.config/opencode', '.local/share/opencode', '.local/state/opencode', '.cache/opencode'],
      modes: { working: ['build'], fullAccess: [] },
      usage: { covers: 'last-request' },
      reportsCost: true,
      retryLog: /message="stream error".{0,400} small=false.{0,200} error\.error="(.*)"/,
      login: 'Run `opencode auth login`',
      packagedLogin: 'opencode auth login',
    },
  ],
  [
    'grok',
    {
      acp: ['grok', 'agent', 'stdio'],
      state: ['.grok'],
      modes: { working: ['acceptEdits'], fullAccess: ['bypassPermissions'] },
      login: 'Run `grok login`, or set XAI_API_KEY',
    },
  ],
  [
    'vibe',
    {
      acp: ['vibe-acp'],
      state: ['.vibe'],
      modelVariable: 'VIBE_ACTIVE_MODEL',
      modes: { working: ['accept-edits'], fullAccess: ['auto-approve'] },
      login: 'Run `vibe` and enter your API key',
    },
  ],
  [
    'copilot',
    {
      acp: ['copilot', '--acp'],
      npm: '@github/copilot@1.0.102',
      state: ['.copilot', '.cache/copilot'],
      sharesName: true,
      modelVariable: 'COPILOT_MODEL',
      // Its default mode asks us about each call, and its autopilot would go on past the end of a turn.
      modes: { working: [], fullAccess: [] },
      usage: { includesCached: true, covers: 'conversation' },
      inAnswer: { notice: /^(?:Info|Warning): \S/, error: /^Error: \S+ \S/ },
      login: 'Run `copilot login`, or set COPILOT_GITHUB_TOKEN',
      packagedLogin: 'copilot login',
    },
  ],
  [
    'cursor',
    {
      acp: ['cursor-agent', 'acp'],
      state: ['.cursor', '.config/cursor'],
      modes: { working: ['agent'], fullAccess: [] },
      apiKey: { method: 'cursor_login', variables: ['CURSOR_API_KEY', 'CURSOR_AUTH_TOKEN'] },
      login: 'Run `cursor-agent login`, or set CURSOR_API_KEY',
    },
  ],
  [
    'qwen',
    {
      acp: ['qwen', '--acp'],
      npm: '@qwen-code/qwen-code@0.24.4',
      state: ['.qwen'],
      // Its own default, `auto`, pays a second model to judge each command.
      modes: { working: ['auto-edit'], fullAccess: ['yolo'] },
      usage: { includesCached: true },
      apiKey: { method: 'openai', variables: ['OPENAI_API_KEY'] },
      login: 'Run `qwen` and sign in, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL',
      packagedLogin: 'qwen',
    },
  ],
  [
    'goose',
    {
      acp: ['goose', 'acp'],
      state: ['.config/goose', '.local/share/goose', '.local/state/goose'],
      sharesName: true,
      modelVariable: 'GOOSE_MODEL',
      modes: { working: ['approve'], fullAccess: ['auto'] },
      inAnswer: { error: /^Ran into this error: |resend your message to (?:try again|continue)\.$/ },
      login: 'Run `goose configure`',
    },
  ],
]);
