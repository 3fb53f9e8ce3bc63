import { mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import { MARKDOWN } from '../../../documents/markdown.ts';
import { sha256 } from '../../../system/digest.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { ifExists, isInside, readIfExists, removeTornWrites, writeAtomic } from '../../../system/files.ts';

const moveSchema = v.object({
  schema: v.literal('roundfix-spec-move/v1'),
  slug: v.string(),
  from: v.string(),
  to: v.string(),
  /** Paths are as they are after the move. `was` is a digest of the old content, and `content` is base64. */
  edits: v.array(v.object({ path: v.string(), was: v.string(), content: v.optional(v.string()) })),
  /** How many links the edits rewrite. */
  links: v.number(),
});

/** A Spec's way into the archive or back, as plain data. */
export type Move = v.InferOutput<typeof moveSchema>;

// It travels with the folder, so whichever side of the rename a crash falls on, the next command finds it.
const INTENT = '.roundfix-move.json';

export function editOf(path: string, before: Buffer | undefined, after: Buffer | undefined): Move['edits'][number] {
  return { path, was: digest(before), content: after?.toString('base64') };
}

/** Renames the folder and then makes the edits. Nothing is staged or committed. */
export function applyMove(root: string, move: Move): void {
  const [from, to] = [resolve(root, move.from), resolve(root, move.to)];
  removeTornWrites(join(from, INTENT));
  writeAtomic(join(from, INTENT), JSON.stringify(move));
  try {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  } catch (error) {
    rmSync(join(from, INTENT), { force: true });
    throw error;
  }
  finishMove(root, move);
}

/** Finishes a move into `folder` that was cut short after its rename, and returns it. */
export function resumeMove(root: string, folder: string): Move | undefined {
  const path = join(folder, INTENT);
  const text = readIfExists(resolve(root, path));
  if (text === undefined) return undefined;
  const { success, output: move } = v.safeParse(v.pipe(v.string(), v.parseJson(), moveSchema), text);
  if (success && move.to !== folder) return undefined;
  const isOurs = (edited: string): boolean =>
    MARKDOWN.test(edited) && [root, resolve(root, folder)].some((top) => isInside(top, resolve(root, edited)));
  if (!success || !move.edits.every((edit) => isOurs(edit.path))) {
    throw new RoundfixError('preflight', 'this is not the record of a move', {
      file: path,
      hint: 'Delete it, then try again.',
    });
  }
  finishMove(root, move);
  return move;
}

function finishMove(root: string, { to, edits }: Move): void {
  for (const { path, was, content } of edits) {
    const target = resolve(root, path);
    removeTornWrites(target);
    // It is done already, or a person has edited it since.
    if (digest(ifExists(() => readFileSync(target))) !== was) continue;
    if (content === undefined) rmSync(target);
    else writeAtomic(target, Buffer.from(content, 'base64'));
  }
  rmSync(resolve(root, to, INTENT));
}

function digest(content: Buffer | undefined): string {
  return content ? sha256(content) : '';
}
