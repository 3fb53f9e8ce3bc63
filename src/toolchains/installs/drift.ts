/** How a package differs from its lock, in words that the lockfile's name can follow. */
export function differs(name: string, installed: unknown, locked: unknown): string {
  return `${name} is ${installed ? `installed at ${installed}` : 'not installed'}, but is ${locked}`;
}
