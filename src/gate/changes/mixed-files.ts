import { posix } from 'node:path';
import type { Mixture } from '../../toolchains/judging-parts.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';

/** `called` are the package scripts and make targets that judge. */
export function mixtureOf(path: string, called: ReadonlySet<string>): Mixture | undefined {
  return TOOLCHAINS.map(({ mixture }) => mixture?.(posix.basename(path), called)).find(Boolean);
}

/** Whether two versions of a judging part are the same, wherever in their file they stand. */
export function isSamePart(one = '', other = ''): boolean {
  const packed = (text: string): string => text.replace(/^\s*\n/gm, '').trim();
  return packed(one) === packed(other);
}
