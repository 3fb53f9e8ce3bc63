import type { Check } from './checks.ts';
import type { Actor } from './discussion.ts';

export type BotName = 'coderabbit' | 'copilot' | 'gemini' | 'bugbot' | 'codex' | 'greptile';

/** `other` is any bot or app besides. */
export type Bot = BotName | 'other';

interface ReviewBot {
  /** In lower case, without `[bot]`. They are also the slugs of its app. */
  logins: readonly string[];
  /** The name of its check or status, where it reports one. */
  check?: RegExp;
  /** The comment that asks it for a review. Copilot has none. */
  command?: string;
}

export const REVIEW_BOTS: Record<BotName, ReviewBot> = {
  coderabbit: { logins: ['coderabbitai'], check: /^coderabbit( \/ review)?$/i, command: '@coderabbitai review' },
  copilot: {
    logins: ['copilot-pull-request-reviewer', 'copilot'],
    check: /^copilot(-pull-request-reviewer| code review)$/i,
  },
  gemini: { logins: ['gemini-code-assist'], command: '/gemini review' },
  bugbot: { logins: ['cursor'], check: /^(cursor )?bugbot$/i, command: 'bugbot run' },
  codex: { logins: ['chatgpt-codex-connector'], command: '@codex review' },
  greptile: { logins: ['greptile-apps'], check: /^greptile( review)?$/i, command: '@greptileai' },
};

export const BOT_NAMES = Object.keys(REVIEW_BOTS) as BotName[];

/** A person may have a bot's bare name, so the account's type must say `Bot` too. */
export function botOf(author: Actor | null): Bot | undefined {
  return author?.__typename === 'Bot' ? (botWithLogin(author.login) ?? 'other') : undefined;
}

export function botOfCheck({ name }: Check): BotName | undefined {
  return BOT_NAMES.find((bot) => REVIEW_BOTS[bot].check?.test(name));
}

export function botWithLogin(login: string): BotName | undefined {
  const bare = login.toLowerCase().replace(/\[bot\]$/, '');
  return BOT_NAMES.find((bot) => REVIEW_BOTS[bot].logins.includes(bare));
}
