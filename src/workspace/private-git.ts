import { constants, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { readIfExists } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { HANDOUT_FOLDER } from './workspace.ts';

/** The files of a git directory, by path. */
export type GitTemplate = Readonly<Record<string, string>>;

const FILE_MODE = 0o600;

// What reaches a remote, holds a secret, runs a hook, or describes the layout of the user's own checkout.
const LEFT_OUT_SECTIONS =
  /^(remotes?|credential|https?|url|branch|submodule|include|includeif|extensions|index|github|sendemail|lfs|hook|safe)\./;
const LEFT_OUT_KEYS =
  /^core\.(hookspath|worktree|bare|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex|sshcommand|askpass)$/;

/** A git directory that borrows the repository's objects, tags and settings, and can change none of them. */
export async function readGitTemplate(repository: Repository): Promise<GitTemplate> {
  const { commonDir } = repository;
  const [listed, tags] = await Promise.all([
    git(repository, ['config', '--list', '-z']),
    // Versions are often derived from `git describe`.
    git(repository, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
  ]);
  const settings = splitNul(listed.text).map(parseSetting);
  const setting = (key: string): string | undefined => settings.findLast(([name]) => name === key)?.[1];
  const format = setting('extensions.objectformat');
  const kept: Setting[] = [
    ...settings.filter(([key]) => !LEFT_OUT_SECTIONS.test(key) && !LEFT_OUT_KEYS.test(key)),
    ['core.repositoryformatversion', format ? '1' : '0'],
    ...(format ? [['extensions.objectformat', format] satisfies Setting] : []),
    ['core.fsmonitor', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  const borrowed = (path: string): string => readIfExists(join(commonDir, path)) ?? '';
  const optional = { shallow: borrowed('shallow'), 'info/attributes': borrowed('info/attributes') };
  return {
    config: kept.map(formatSetting).join(''),
    'objects/info/alternates': `${join(commonDir, 'objects')}\n`,
    'info/exclude': `${borrowed('info/exclude')}\n/${HANDOUT_FOLDER}/\n`,
    'packed-refs': tags.bytes.toString(),
    ...Object.fromEntries(Object.entries(optional).filter(([, content]) => content !== '')),
  };
}

/** The same for a folder that is in no repository. */
export const BLANK_TEMPLATE: GitTemplate = {
  config: '[core]\n\trepositoryformatversion = 0\n[gc]\n\tauto = 0\n',
  'objects/info/alternates': '',
  'info/exclude': `/${HANDOUT_FOLDER}/\n`,
};

/** Leaves these files at `gitDir` and nothing else. Making its folders anew would cost more than a checkout does. */
export function writeGitDirectory(gitDir: string, template: GitTemplate, branch: string, commit?: string): void {
  const missing = filesOf(template, branch, commit);
  const folders = new Set(['refs', ...[...missing.keys()].flatMap(ancestorsOf)]);
  function compare(folder: string, prefix: string): void {
    if (!ensureFolder(folder)) return;
    for (const name of readdirSync(folder)) {
      const [path, place] = [prefix + name, `${folder}/${name}`];
      if (folders.has(path)) compare(place, `${path}/`);
      else if (holds(place, missing.get(path))) missing.delete(path);
      else removeEntry(folder, name);
    }
  }
  compare(gitDir, '');
  writeFiles(gitDir, missing);
}

/** Creates `gitDir`, or renews its settings and keeps its objects and refs. */
export function updateGitDirectory(gitDir: string, template: GitTemplate, branch: string): void {
  for (const path of ['shallow', 'info/attributes']) remove(join(gitDir, path));
  writeFiles(gitDir, filesOf(template, branch));
}

function filesOf(template: GitTemplate, branch: string, commit?: string): Map<string, string> {
  const head = { HEAD: `ref: refs/heads/${branch}\n`, ...(commit && { [`refs/heads/${branch}`]: `${commit}\n` }) };
  return new Map(Object.entries({ ...template, ...head }));
}

function holds(path: string, content: string | undefined): boolean {
  if (content === undefined) return false;
  const { mode, nlink, size } = lstatSync(path);
  const isAsWritten = mode === (constants.S_IFREG | FILE_MODE) && nlink === 1 && size === Buffer.byteLength(content);
  return isAsWritten && readFileSync(path, 'utf8') === content;
}

function writeFiles(gitDir: string, files: ReadonlyMap<string, string>): void {
  mkdirSync(join(gitDir, 'refs'), { recursive: true });
  for (const [path, content] of files) {
    mkdirSync(dirname(join(gitDir, path)), { recursive: true });
    writeFileSync(join(gitDir, path), content, { mode: FILE_MODE });
  }
}

type Setting = [key: string, value: string];

function parseSetting(record: string): Setting {
  const end = record.indexOf('\n');
  return end < 0 ? [record, 'true'] : [record.slice(0, end), record.slice(end + 1)];
}

function formatSetting([key, value]: Setting): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [first, last] = [key.indexOf('.'), key.lastIndexOf('.')];
  const subsection = first === last ? '' : ` ${quote(key.slice(first + 1, last))}`;
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quote(value)}\n`;
}
