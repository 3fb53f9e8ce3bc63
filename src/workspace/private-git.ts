import { constants, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { ifExists, readIfExists } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { type CopiedFile, readFilterFiles } from './filter-files.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { HANDOUT_FOLDER } from './workspace.ts';

type GitFile = string | CopiedFile;

/** The files of a git directory, by path. */
export interface GitTemplate {
  readonly config: string;
  readonly [path: string]: GitFile;
}

const FILE_MODE = 0o600;

// What reaches a remote, holds a secret, runs a hook, or describes the layout of the user's own checkout.
const LEFT_OUT_SECTIONS =
  /^(remotes?|credential|https?|url|branch|include|includeif|extensions|index|github|sendemail|lfs|hook|safe)\./;
const LEFT_OUT_KEYS =
  /^core\.(hookspath|worktree|bare|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex|sshcommand|askpass)$/;

/** A git directory that borrows the repository's objects, refs and settings, and can change none of them. */
export async function readGitTemplate(repository: Repository): Promise<GitTemplate> {
  const { commonDir } = repository;
  const [listed, refs] = await Promise.all([git(repository, ['config', '--list', '-z']), readRefs(repository)]);
  const settings = splitNul(listed.text).map(parseSetting);
  const setting = (key: string): string | undefined => settings.findLast(([name]) => name === key)?.[1];
  const format = setting('extensions.objectformat');
  const isPartial = settings.some(([key]) => /^remote\..*\.promisor$|^extensions\.partialclone$/.test(key));
  const hasFilter = settings.some(([key]) => /^filter\.(?!lfs\.)/.test(key));
  const kept: Setting[] = [
    ...settings.filter(([key]) => !LEFT_OUT_SECTIONS.test(key) && !LEFT_OUT_KEYS.test(key)).map(withoutLogin),
    ...refs.upstreams,
    ...(isPartial ? fetchingThrough(commonDir) : []),
    ['core.repositoryformatversion', format ? '1' : '0'],
    ...(format ? [['extensions.objectformat', format] satisfies Setting] : []),
    ['core.fsmonitor', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  const borrowed = (path: string): string => readIfExists(join(commonDir, path)) ?? '';
  const optional = { shallow: borrowed('shallow'), 'info/attributes': borrowed('info/attributes') };
  return {
    ...(hasFilter && readFilterFiles(repository)),
    config: kept.map(formatSetting).join(''),
    'objects/info/alternates': `${join(commonDir, 'objects')}\n`,
    'info/exclude': `${borrowed('info/exclude')}\n/${HANDOUT_FOLDER}/\n`,
    ...refs.files,
    ...Object.fromEntries(Object.entries(optional).filter(([, content]) => content !== '')),
  };
}

/** Tags, for `git describe`; and branches, for checks that look at what has changed since `main` or `@{upstream}`. */
async function readRefs(repository: Repository): Promise<{ files: Record<string, string>; upstreams: Setting[] }> {
  const format = '--format=%(refname) %(objectname) %(symref) %(upstream) %(HEAD)';
  const { text } = await git(repository, ['for-each-ref', format, 'refs/heads', 'refs/remotes', 'refs/tags']);
  const files: Record<string, string> = {};
  const upstreams: Setting[] = [];
  let packed = '';
  for (const [ref = '', id, target, upstream, head] of text.split('\n').map((line) => line.split(' '))) {
    // Roundfix's own would clash with the branch that a workspace is on.
    if (!id || /^refs\/heads\/roundfix(\/|$)/.test(ref)) continue;
    if (target) files[ref] = `ref: ${target}\n`;
    else packed += `${id} ${ref}\n`;
    if (!upstream) continue;
    for (const name of [ref.replace('refs/heads/', ''), ...(head ? ['roundfix'] : [])]) {
      upstreams.push([`branch.${name}.remote`, '.'], [`branch.${name}.merge`, upstream]);
    }
  }
  return { files: { ...files, 'packed-refs': packed }, upstreams };
}

function withoutLogin([key, value]: Setting): Setting {
  return [key, key.startsWith('submodule.') ? value.replace(/^(https?:\/\/)[^/]*@/, '$1') : value];
}

/** A partial clone's missing blobs are asked of the user's repository, which fetches them with its own credentials. */
function fetchingThrough(commonDir: string): Setting[] {
  return Object.entries({
    url: commonDir,
    pushurl: '/dev/null',
    promisor: 'true',
    partialclonefilter: 'blob:none',
    uploadpack: 'GIT_NO_LAZY_FETCH=0 git -c uploadpack.allowFilter -c uploadpack.allowAnySHA1InWant upload-pack',
  }).map(([key, value]) => [`remote.roundfix-blobs.${key}`, value]);
}

/** The same for a folder that is in no repository. */
export const BLANK_TEMPLATE: GitTemplate = {
  config: '[core]\n\trepositoryformatversion = 0\n[gc]\n\tauto = 0\n',
  'objects/info/alternates': '',
  'info/exclude': `/${HANDOUT_FOLDER}/\n`,
};

/** Leaves these files at `gitDir` and nothing else. Making its folders anew would cost more than a checkout does. */
export function writeGitDirectory(
  gitDir: string,
  template: GitTemplate,
  branch: string | undefined,
  commit?: string,
): void {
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
  const isThere = (path: string, file: GitFile): boolean => ifExists(() => holds(join(gitDir, path), file)) === true;
  writeFiles(gitDir, new Map([...filesOf(template, branch)].filter(([path, file]) => !isThere(path, file))));
}

/** With no `branch`, HEAD is detached. */
function filesOf(template: GitTemplate, branch: string | undefined, commit?: string): Map<string, GitFile> {
  const tip = commit && { [branch ? `refs/heads/${branch}` : 'HEAD']: `${commit}\n` };
  return new Map(Object.entries({ ...template, HEAD: `ref: refs/heads/${branch}\n`, ...tip }));
}

const bytesOf = (file: GitFile): Buffer => (typeof file === 'string' ? Buffer.from(file) : file.bytes);
const modeOf = (file: GitFile): number => (typeof file !== 'string' && file.executable ? 0o700 : FILE_MODE);

function holds(path: string, file: GitFile | undefined): boolean {
  if (file === undefined) return false;
  const [{ mode, nlink, size }, bytes] = [lstatSync(path), bytesOf(file)];
  const isAsWritten = mode === (constants.S_IFREG | modeOf(file)) && nlink === 1 && size === bytes.length;
  return isAsWritten && readFileSync(path).equals(bytes);
}

function writeFiles(gitDir: string, files: ReadonlyMap<string, GitFile>): void {
  mkdirSync(join(gitDir, 'refs'), { recursive: true });
  for (const [path, file] of files) {
    mkdirSync(dirname(join(gitDir, path)), { recursive: true });
    writeFileSync(join(gitDir, path), bytesOf(file), { mode: modeOf(file) });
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
