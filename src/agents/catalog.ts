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
  /** What its ACP `usage` means, where that is not "this turn, without cached tokens". */
  usage?: 'includes-cached' | 'last-request';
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
      login: 'Run `codex login`',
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
      usage: 'includes-cached',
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
      usage: 'last-request',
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
]);
