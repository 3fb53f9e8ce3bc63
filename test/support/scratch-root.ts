import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

const NEVER = /^(claude|codex|gemini|opencode|grok|vibe|copilot|cursor-agent|qwen|goose|gh$|notify-send|osascript)/;

/** Makes the folder that all scratch projects live in, and a PATH that holds none of this machine's agents. */
export default function setup() {
  if (process.env.ROUNDFIX_TEST_ROOT) return undefined;
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'roundfix-test-')));
  mkdirSync(join(root, 'bin'));
  const folders = [
    dirname(process.execPath),
    '/opt/homebrew/bin',
    '/usr/bin',
    '/bin',
    resolve('node_modules/.tools/bin'),
  ];
  const linked = new Set();
  for (const folder of folders.filter((path) => existsSync(path))) {
    for (const name of readdirSync(folder)) {
      if (NEVER.test(name) || linked.has(name)) continue;
      linked.add(name);
      symlinkSync(join(folder, name), join(root, 'bin', name));
    }
  }
  process.env.ROUNDFIX_TEST_ROOT = root;
  return async () => {
    if (!process.env.ROUNDFIX_TEST_KEEP) await rm(root, { recursive: true, force: true, maxRetries: 3 });
  };
}
