import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { ifExists, isInside } from '../system/files.ts';

// The files in which installers write absolute paths: Python's editable installs, and the shims of all of them.
const EDITABLE = /(^|\/)(site|dist)-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;
const SHIM = /(^|\/)(bin|sbin|Scripts|\.bin)\/[^/]+$/;
const ENTRY_POINT = /(^|\/)node_modules\/((@[^/]+\/)?[^/]+\/(index|cli|bin)|[^/]+)\.[cm]?js$/;
const INSTALL_RECORD = /(^|\/)(pyvenv\.cfg|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/;
const LARGEST_SCRIPT = 256 * 1024;

export const isEditableInstall = (path: string): boolean => EDITABLE.test(path);
export const mayNameItsTree = (path: string): boolean =>
  [SHIM, EDITABLE, ENTRY_POINT, INSTALL_RECORD].some((kind) => kind.test(path));

/** A small text file's content, one character a byte. */
export function readScript(path: string, largest = LARGEST_SCRIPT): string | undefined {
  const stats = ifExists(() => statSync(path));
  if (!stats?.isFile() || stats.size > largest) return undefined;
  const text = readFileSync(path, 'latin1');
  return text.includes('\0') ? undefined : text;
}

/** `script` with every path under `from` moved to `to`. A folder whose name merely starts alike is left alone. */
export function relocateScript(script: string, from: string, to: string): string {
  const bytes = (path: string): string => Buffer.from(path).toString('latin1');
  const pattern = bytes(from).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return script.replace(
    new RegExp(`(?:(?<![\\w./])|(?<=file://|\\W-[ILSB]))${pattern}(?![\\w.@+-]|/\\.\\./)`, 'g'),
    () => bytes(to),
  );
}

export function namesFolder(script: string, folder: string): boolean {
  return relocateScript(script, folder, '') !== script;
}

/** The target for the copy of a link at `path`: what led into the tree leads into the copy, and the rest stays put. */
export function relocateLink(path: string, target: string, from: string, to: string): string {
  const place = resolve(from, dirname(path), target);
  if (!isInside(from, place)) {
    // `npm link` comes back by way of the global folder.
    const real = existsSync(place) ? realpathSync(place) : place;
    return isInside(from, real) ? join(to, relative(from, real)) : place;
  }
  const leavesOnTheWay = isAbsolute(target) || join(dirname(path), target).startsWith('../');
  return leavesOnTheWay ? join(to, relative(from, place)) : target;
}
