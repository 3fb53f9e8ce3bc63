import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

export const SOURCE_FILE = 'dist/source.json';

const git = (...args) => spawnSync('git', args, { encoding: 'utf8' }).stdout?.trim();

/** The repository and commit that this build comes from, which is where `roundfix upgrade` will look. */
export function findSource() {
  if (existsSync('.git')) {
    const url = git('remote', 'get-url', 'origin') || process.cwd();
    return { url: url.replace(/^(https?:\/\/)[^/]*@/, '$1'), commit: git('rev-parse', 'HEAD') };
  }
  // npm downloads a public hosted repository as an archive, and names it only to the first of its two builds.
  const [url, commit] = process.env._PACOTE_NO_PREPARE_?.split('\n').at(-1).split('#') ?? [];
  if (url) return { url: url.replace(/^git\+(ssh:\/\/git@|https:\/\/([^/]*@)?)/, 'https://'), commit };
  return existsSync(SOURCE_FILE) ? JSON.parse(readFileSync(SOURCE_FILE, 'utf8')) : {};
}
