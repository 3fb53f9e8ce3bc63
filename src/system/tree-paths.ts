/** Whether `path` is the file that `named` is, or lies in that folder. Both are relative to the top of one tree. */
export function isAtOrUnder(named: string, path: string): boolean {
  return `${path}/`.startsWith(named.endsWith('/') ? named : `${named}/`);
}

/** The folders that lead to `path`, outermost first. */
export function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
