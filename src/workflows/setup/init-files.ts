import { readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { encodeText, readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import { listFiles } from '../../system/list-files.ts';
import { packagePath } from '../../system/package-files.ts';
import { withRoundfixHook } from './claude-hooks.ts';

export type FileStatus = 'created' | 'updated' | 'unchanged';

interface PlannedFile {
  path: string;
  content: Buffer;
  status: FileStatus;
}

const CLAUDE_SETTINGS = '.claude/settings.json';

export function planFile(path: string, wanted: string | Buffer): PlannedFile {
  const content = Buffer.from(wanted);
  const before = ifExists(() => readFileSync(path));
  return { path, content, status: !before ? 'created' : before.equals(content) ? 'unchanged' : 'updated' };
}

export function planHookFile(root: string): PlannedFile {
  const path = join(root, CLAUDE_SETTINGS);
  const { text = '', encoding } = readTextFile(path, CLAUDE_SETTINGS) ?? {};
  return planFile(path, encodeText(withRoundfixHook(text, CLAUDE_SETTINGS), encoding));
}

/** The workflows of `templates/ci/`, and the action that they use. */
export function planCiFiles(root: string, force: boolean): PlannedFile[] {
  const folder = packagePath('templates', 'ci');
  const files = listFiles(folder).map((name) => {
    const isWorkflow = name === basename(name) && name.endsWith('.yml') && name !== 'action.yml';
    const path = join(root, '.github', isWorkflow ? 'workflows' : 'actions/roundfix', basename(name));
    return planFile(path, readFileSync(join(folder, name)));
  });
  const edited = files.filter(({ status }) => status === 'updated').map(({ path }) => relative(root, path));
  if (edited.length === 0 || force) return files;
  throw new RoundfixError('preflight', `these already exist, with other content: ${edited.join(', ')}`, {
    hint: 'Replace them with `roundfix init --ci --force`, which leaves the config alone.',
  });
}
