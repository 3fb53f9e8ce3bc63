import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ifExists } from '../system/files.ts';
import { shellQuote } from '../system/text.ts';

const LEAD = /^\s*(?:\w+=[^\s'"]*\s+|exec\s+|env\s+)*/;
const INTERPRETER = /^(?:\S*\/)?(?:sh|bash|dash|zsh|node|tsx|bun|python[\d.]*|ruby|perl)\s+/;
const RELATIVE_PATH = /^(?:"([^"$`/][^"$`]*)"|'([^'/][^']*)'|([\w.][\w@%+./-]*))(?=\s|$)/;

/**
 * A workspace holds only what is committed, so the script that `command` starts may be missing or stale there.
 * Then the command is pointed at the checkout's copy. Its arguments are left alone: they may be files to edit.
 */
export function locateOwnScript(command: string, workspace: string, checkout: string): string {
  const lead = LEAD.exec(command)?.[0] ?? '';
  const interpreter = INTERPRETER.exec(command.slice(lead.length))?.[0] ?? '';
  const start = lead.length + interpreter.length;
  const [written, ...spellings] = RELATIVE_PATH.exec(command.slice(start)) ?? [];
  const path = spellings.find(Boolean);
  if (!written || !path || (interpreter === '' && !path.includes('/'))) return command;

  const original = fingerprint(resolve(checkout, path));
  if (original === undefined || original === fingerprint(resolve(workspace, path))) return command;
  return command.slice(0, start) + shellQuote(resolve(checkout, path)) + command.slice(start + written.length);
}

function fingerprint(path: string): string | undefined {
  const stats = ifExists(() => statSync(path));
  if (!stats?.isFile()) return undefined;
  return `${stats.mode & 0o100} ${stats.size > 2 ** 22 ? stats.size : readFileSync(path, 'latin1')}`;
}
