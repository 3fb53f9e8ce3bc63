import { posix } from 'node:path';

/** A path as a document gives it, without `./`, doubled or closing slashes; undefined where it leaves its folder. */
export function relativePath(written: string): string | undefined {
  const path = posix.normalize(written.replaceAll('\\', '/')).replace(/\/$/, '');
  const leaves = path === '' || /^(\/|~\/|[a-z]:\/|\.\.(\/|$))/i.test(path);
  return leaves || /\p{Cc}/u.test(path) ? undefined : path;
}
