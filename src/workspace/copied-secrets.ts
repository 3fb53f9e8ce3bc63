import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Repository } from '../git/repository.ts';
import { type Secret, secretsAmong } from '../system/secrets.ts';

const LARGEST_FILE = 256 * 1024;
const MOST_FILES = 500;
const DOTENV = /^\.env(rc|\..+)?$|\.env$/;
const TEMPLATE = /\.(example|sample|template|dist)\b/;
/** One setting of a JSON, YAML, TOML, INI or properties file. */
const SETTING = /([\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"',{[]+))/g;

/** The secrets in the untracked files that an agent can read: those at or under `copied`, and the checkout's `.env` files. */
export async function copiedSecrets({ root, objects }: Repository, copied: readonly string[]): Promise<Secret[]> {
  const named = [...readdirSync(root).filter((name) => DOTENV.test(name)), ...copied];
  const paths = [...new Set(named.flatMap((path) => filesAt(root, path)))].filter((path) => !TEMPLATE.test(path));
  const secrets: Secret[] = [];
  for (const path of paths.slice(0, MOST_FILES)) {
    if (await objects.find(`HEAD:${path}`)) continue;
    secrets.push(...secretsAmong(valuesIn(basename(path), readFileSync(join(root, path), 'utf8')), path));
  }
  return secrets;
}

function filesAt(root: string, path: string, depth = 2): string[] {
  const found = statSync(join(root, path), { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found?.isFile() && found.size <= LARGEST_FILE ? [path] : [];
  // A folder of settings is shallow. A deep one holds packages or data.
  const names = depth > 0 && basename(path) !== 'node_modules' ? readdirSync(join(root, path)) : [];
  return names.flatMap((name) => filesAt(root, join(path, name), depth - 1));
}

function valuesIn(name: string, written: string): [string, string | undefined][] {
  const text = written.replace(/^\uFEFF/, '').trim();
  if (DOTENV.test(name)) return Object.entries(parseEnv(text));
  // A file such as master.key holds its value and nothing else.
  if (/^[\w+/.-]+=*$/.test(text)) return [[name.replace(/\.txt$/, '').replaceAll('.', '_'), text]];
  return Array.from(text.matchAll(SETTING), ([, key = '', ...values]) => [key, values.find(Boolean)]);
}
