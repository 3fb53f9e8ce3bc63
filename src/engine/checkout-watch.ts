import { fstatSync, lstatSync, type Stats } from 'node:fs';
import { at } from '../git/checkout/files.ts';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { fromRaw } from '../git/trees.ts';
import { someOf } from '../system/text.ts';
import type { Run } from './run.ts';

const STATUS = ['status', '--porcelain', '-z', '--untracked-files=all', '--ignored=matching', '--no-renames'];
/** Ignored folders, whose insides git does not list, and our own state. */
const UNWATCHED = /^\.roundfix\/(?!templates\/)|\/$/;

/** Turns that begin together share one look at the checkout. An older look can only make more files be named. */
const FRESH_MS = 200;

const lastLooks = new WeakMap<Run, { time: number; files: ReturnType<typeof uncommitted> }>();

/**
 * An agent that follows an absolute path edits the user's checkout, where nothing judges or commits it. Call this
 * before a turn, and what it returns afterwards, to have such files named.
 */
export async function watchCheckout(run: Run, item: string): Promise<() => Promise<void>> {
  // An isolated copy compares the user's folder by itself.
  if (run.setup.workspaces) return async () => {};
  const { repository } = run.project;
  const last = lastLooks.get(run);
  const before = await (last && performance.now() - last.time < FRESH_MS ? last.files : lookAgain(run));
  return async () => {
    const after = await lookAgain(run);
    if (!before || !after) return;
    const changed = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== (after.get(path) ?? signature(look(repository, path))))
      .map(fromRaw);
    if (changed.length === 0) return;
    const what = `${someOf(changed.sort(), 10)} changed in your checkout during an agent's turn`;
    run.notice(`${what}; if you did not do that, the agent did, and it was neither judged nor committed`, item);
  };
}

function lookAgain(run: Run): ReturnType<typeof uncommitted> {
  const files = uncommitted(run.project.repository);
  lastLooks.set(run, { time: performance.now(), files });
  return files;
}

/** The state of each file that is not as HEAD has it. A checkout that git cannot read must not cost a turn. */
async function uncommitted(repository: Repository): Promise<Map<string, string> | undefined> {
  const listed = await git(repository, [...STATUS, '--ignore-submodules']).catch(() => undefined);
  if (!listed) return undefined;
  const outputs = [1, 2].map((descriptor) => fstatSync(descriptor));
  const files = new Map<string, string>();
  for (const path of splitNul(listed.bytes.toString('latin1')).map((row) => row.slice(3))) {
    if (UNWATCHED.test(path)) continue;
    const stats = look(repository, path);
    if (!outputs.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino)) files.set(path, signature(stats));
  }
  return files;
}

function look({ root }: Repository, path: string): Stats | undefined {
  try {
    return lstatSync(at(root, path));
  } catch {
    return undefined;
  }
}

const signature = (stats: Stats | undefined): string => (stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '');
