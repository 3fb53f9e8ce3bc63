import { posix } from 'node:path';
import type { Kind } from './judging-parts.ts';
import { toolchainWith } from './toolchains.ts';

const THIRD_PARTY = /(^|\/)(node_modules|vendor|third_party|site-packages)\//;
const ABOUT_ITS_FOLDER = /^(README|LICENSE|\.git|([Rr]ead[Mm]e|[Ll]icense)(\.(md|txt|rst))?$)/;
const TEST_NAME = /([._-]test|\.(spec|bench(mark)?))\.\w+$|^(test[_-].*|tests)\.\w+$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests?__|benches|e2e|cypress|[\w.]+\.Tests?)\//;
const SUPPORT_PATH = /(^|\/)(__mocks__|support|helpers?|test[_-]?(utils?|helpers?))(\/|\.\w+$)|_helper\.rb$/;
const DATA_FOLDER = /(^|\/)(__snapshots__|__image_snapshots__|(__)?fixtures?(__)?|test[_-]?data|goldens?|expected)\//;
const DATA_NAME = /\.(snap|ambr|golden|expected)$|(^|[._-])(golden|expected|approved)([._-]|$)/;
const MANUAL = /(^|\/)(docs?|specs)\//;

export function isCode(path: string, text = ''): boolean {
  return toolchainWith('sources', path) !== undefined || text.startsWith('#!');
}

/** What the name of a file says of it. `text` settles the few that a name cannot. */
export function kindOf(path: string, text = ''): Kind | undefined {
  const name = posix.basename(path);
  if (toolchainWith('standIns', path)) return 'script';
  if (THIRD_PARTY.test(path) || (ABOUT_ITS_FOLDER.test(name) && !isCode(path))) return undefined;
  if (DATA_FOLDER.test(path)) return 'data';
  if (toolchainWith('buildFiles', name)) return 'build';
  if (toolchainWith('runnerConfig', name) || name.startsWith('.env.test')) return 'config';
  if (name.startsWith('.env') && toolchainWith('runnerVariables', text)) return 'config';
  const inTests = TEST_FOLDER.test(path);
  const isNamedTest = toolchainWith('testFiles', name) !== undefined;
  if (!isCode(path, text) && !isNamedTest)
    return inTests || (DATA_NAME.test(name) && !MANUAL.test(path)) ? 'data' : undefined;
  // Under src/, a bare test.js is as likely to be the product's `test` command.
  if (isNamedTest || TEST_NAME.test(name) || (/^test\.\w+$/.test(name) && !/(^|\/)(src|lib)\//.test(path)))
    return 'test';
  if (inTests || toolchainWith('testFiles', path)) return SUPPORT_PATH.test(path) ? 'support' : 'test';
  return path.includes('__mocks__/') ? 'support' : undefined;
}

/** Whether it decides which tests run and how, rather than what they expect. */
export function isHarness(kind: Kind): boolean {
  return kind === 'script' || kind === 'config' || kind === 'build';
}
