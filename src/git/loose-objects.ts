import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { errorCode } from '../system/errors.ts';

/** Git marks the folders of a `core.sharedRepository` with these, whatever the umask of whoever made them. */
const SHARED = 0o2020;

/** Adds an object to the `objects` folder as git does, and returns its id. `algorithm` is `sha1` or `sha256`. */
export function writeLooseObject(objects: string, algorithm: string, type: string, content: Uint8Array): string {
  const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
  const id = createHash(algorithm).update(object).digest('hex');
  const folder = join(objects, id.slice(0, 2));
  const path = join(folder, id.slice(2));
  if (existsSync(path) && freshen(path)) return id;

  const { mode } = statSync(objects);
  // Git prunes tmp_ files here by itself, should a crash leave one.
  const draft = join(objects, `tmp_roundfix_${randomBytes(8).toString('hex')}`);
  try {
    writeFileSync(draft, deflateSync(object, { level: 1 }), { mode: 0o444, flag: 'wx' });
    if (mode & SHARED) chmodSync(draft, mode & 0o444);
    if (mkdirSync(folder, { recursive: true }) && mode & SHARED) chmodSync(folder, mode & 0o7777);
    renameSync(draft, path);
    return id;
  } catch (error) {
    rmSync(draft, { force: true });
    // A `git gc` beside us removes the folders that are empty.
    if (errorCode(error) === 'ENOENT') return writeLooseObject(objects, algorithm, type, content);
    throw error;
  }
}

/** An old object that nothing refers to may be pruned at any moment. Someone else's cannot be touched, only replaced. */
function freshen(path: string): boolean {
  try {
    utimesSync(path, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}
