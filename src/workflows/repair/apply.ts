import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type HeldPatch, readPatch, saveRecord } from '../../engine/held-patches.ts';
import { type GitPlace, git, splitNul } from '../../git/git.ts';
import { withoutGitLocation } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import type { Environment } from '../../system/process.ts';
import { someOf } from '../../system/text.ts';
import { BLANK_TEMPLATE, writeGitDirectory } from '../../workspace/private-git.ts';
import { remove } from '../../workspace/removal.ts';
import type { Place } from './place.ts';

/** Applies a held patch to the user's files, all or nothing. Their index is not touched. */
export async function applyPatch(place: Place, patch: HeldPatch, env: Environment): Promise<HeldPatch> {
  const { root, repository, stateDir } = place;
  const input = readPatch(patch);
  const scratch = mkdtempSync(join(tmpdir(), 'roundfix-apply-'));
  try {
    if (!repository) writeGitDirectory(scratch, BLANK_TEMPLATE, 'roundfix');
    const location = {
      GIT_DIR: repository?.gitDir ?? scratch,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE: join(scratch, 'index'),
    };
    const tree = { cwd: root, env: { ...withoutGitLocation(env), ...location } };
    const changed = await changedSince(tree, patch);
    if (changed.length > 0) throw refusal(patch, `${someOf(changed)} changed after it was made`);

    const restorers = patch.files.map(({ path }) => remember(join(root, path)));
    const applied = await git(tree, ['apply', '--whitespace=nowarn'], { input, expect: 'any', supervision: 'atomic' });
    if (applied.code !== 0) {
      // Git tries every hunk before it writes, but a write can still fail half way.
      for (const restore of restorers) restore();
      throw refusal(patch, applied.stderr);
    }
  } finally {
    remove(scratch);
  }
  const spent: HeldPatch = { ...patch, state: 'applied' };
  saveRecord(stateDir, spent);
  return spent;
}

function refusal({ name }: HeldPatch, why: string): RoundfixError {
  return new RoundfixError('failed', `${name}.patch was not applied, and nothing was changed: ${why}`, {
    hint: 'Run `roundfix repair` again on the tree as it is now, or drop this patch with `roundfix repair --discard`.',
  });
}

/** Git does the comparing, so that line-end conversion and filters count as they did when the patch was made. */
async function changedSince(tree: GitPlace, { files }: HeldPatch): Promise<string[]> {
  const config = { 'core.splitIndex': 'false', 'core.sparseCheckout': 'false', 'core.safecrlf': 'false' };
  const judged = files.flatMap(({ path, before }) => (before ? `${before.mode} ${before.id} 0\t${path}` : []));
  const present = files.filter(({ path }) => ifExists(() => !lstatSync(join(tree.cwd, path)).isDirectory()));
  const feed = (args: string[], records: string[]): Promise<unknown> =>
    git(tree, ['update-index', '-z', ...args], { config, input: records.map((record) => `${record}\0`).join('') });
  await feed(['--index-info'], judged);
  await feed(
    ['--info-only', '--stdin'],
    present.flatMap(({ path, before }) => (before ? path : [])),
  );
  const now = new Set(splitNul((await git(tree, ['ls-files', '-z', '--stage'], { config })).text));
  const isAsJudged = (file: HeldPatch['files'][number]): boolean => {
    const { path, before } = file;
    return before
      ? present.includes(file) && now.has(`${before.mode} ${before.id} 0\t${path}`)
      : !present.includes(file);
  };
  return files.filter((file) => !isAsJudged(file)).map(({ path }) => path);
}

/** Returns a function that puts the file or link at `path` back as it is now, if it has changed. */
function remember(path: string): () => void {
  const look = (): Stats | undefined => ifExists(() => lstatSync(path));
  const was = look();
  const content = was?.isSymbolicLink() ? readlinkSync(path, 'buffer') : was?.isFile() ? readFileSync(path) : undefined;
  return () => {
    const is = look();
    if (is?.ino === was?.ino && (is?.ctimeMs === was?.ctimeMs || is?.isDirectory())) return;
    remove(path);
    if (!content) return;
    mkdirSync(dirname(path), { recursive: true });
    if (was?.isSymbolicLink()) symlinkSync(content, path);
    else writeFileSync(path, content, { mode: was?.mode });
  };
}
