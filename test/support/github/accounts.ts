const bot = (login, id, restLogin = `${login}[bot]`) => ({ type: 'Bot', login, restLogin, id });

export const person = (login) => ({ type: 'User', login, restLogin: login, id: 1000 + login.length });

/** GraphQL spells a bot's login without `[bot]`, and REST with it. */
export const BOTS = {
  coderabbit: bot('coderabbitai', 136622811),
  copilot: bot('copilot-pull-request-reviewer', 175728472),
  copilotInline: bot('Copilot', 175728472, 'Copilot'),
  gemini: bot('gemini-code-assist', 176961590),
  bugbot: bot('cursor', 206951365),
  codex: bot('chatgpt-codex-connector', 199175422),
  greptile: bot('greptile-apps', 165735046),
  /** One for which Roundfix has no source of its own. */
  unknown: bot('lintbird', 900000001),
};

/** The account that the token belongs to. */
export const VIEWER = person('operator');
/** Has write permission. */
export const MAINTAINER = person('maintainer');
export const OUTSIDER = person('outsider');
