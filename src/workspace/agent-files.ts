import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../system/files.ts';
import { isRecord } from '../system/is-record.ts';
import { readableEntries } from '../system/readable.ts';
import { parseManifest } from '../toolchains/manifest.ts';

const FILES =
  /(^|\/)((CLAUDE|AGENTS?|GEMINI|QWEN)(\.local|\.override)?\.md|\.mcp\.json|opencode\.jsonc?|\.aider\.conf\.yml|\.(cursor|windsurf|cline)rules|\.(claude|gemini|cursor|aider|codeium)ignore|\.aiexclude|\.github\/copilot-instructions\.md)$/;
const FOLDERS =
  /(^|\/)(\.(claude|codex|gemini|opencode|agents|cursor|qwen|kiro\/steering)|\.github\/instructions)(\/|$)/;
/** Logins and keys are copied only when named. The rest is what a client keeps there for itself. */
const LEFT_OUT =
  /(^|\/)(\.env(\..*)?|\.?credentials\.json|auth\.json|oauth_creds\.json|node_modules|\.git)$|(^|\/)\.\w+\/(worktrees|projects|sessions|logs?|tmp|cache|history\.jsonl)$/;
const CLAUDE_SETTINGS = /(^|\/)\.claude\/settings(\.local)?\.json$/;

/** The user's instructions and settings for agents among `untracked`, file by file: an agent's own new ones can land. */
export function findAgentFiles(root: string, untracked: readonly string[]): string[] {
  function filesAt(path: string, mayFollow: boolean): string[] {
    if (LEFT_OUT.test(path)) return [];
    const stats = ifExists(() => (mayFollow ? statSync : lstatSync)(join(root, path)));
    if (!stats?.isDirectory()) return stats ? [path] : [];
    return readableEntries(join(root, path)).flatMap(({ name }) => filesAt(`${path}/${name}`, false));
  }
  return untracked.filter((path) => FILES.test(path) || FOLDERS.test(path)).flatMap((path) => filesAt(path, true));
}

/** Claude Code's settings, in which each rule that guards a path of the checkout guards the workspace's too. */
export function withRulesFor(
  path: string,
  read: () => string | undefined,
  root: string,
  workspace: string,
): string | undefined {
  const settings = CLAUDE_SETTINGS.test(path) ? parseManifest(read()) : undefined;
  const { permissions } = settings ?? {};
  if (!isRecord(permissions)) return undefined;
  const twins = (rules: unknown): unknown[] =>
    [rules ?? []].flat().flatMap((rule) => {
      const twin = String(rule).replaceAll(`${root}/`, () => `${workspace}/`);
      return twin === rule ? [] : twin;
    });
  const extended = ['deny', 'ask'].filter((kind) => twins(permissions[kind]).length > 0);
  for (const kind of extended) permissions[kind] = [permissions[kind], twins(permissions[kind])].flat();
  return extended.length > 0 ? `${JSON.stringify(settings, null, 2)}\n` : undefined;
}
