/** What tools that run several packages put before each line, so that their outputs can be told apart. */
const PREFIX = new RegExp(
  `^(?:${[
    // Yarn and concurrently. Maven's levels and xdist's workers are part of what those runners say.
    String.raw`(?:➤ YN\d+: )?\[(?!(?:INFO|WARN|WARNING|ERROR|gw\d+)\])[^\]]{1,80}\]:?`,
    // Turborepo's `ui:test:`, Nx's and Lerna's `ui:`, pnpm's and Bun's `packages/ui test:`.
    String.raw`\S{1,120}(?: [\w:.-]{1,60})??:`,
    // Docker Compose.
    String.raw`[\w.-]{1,80} +\|`,
  ].join('|')})(?: |$)`,
);

/** Lines by what looks like their prefix, which is taken off. Those without one are under ''. */
export function groupByPrefix(lines: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const line of lines) {
    const prefix = prefixOf(line);
    const group = groups.get(prefix) ?? [];
    group.push(line.slice(prefix.length + Number(prefix !== '')));
    groups.set(prefix, group);
  }
  return groups;
}

export function prefixOf(line: string): string {
  return PREFIX.exec(line)?.[0].replace(/ $/, '') ?? '';
}

/** Whether pnpm, Nx or Turborepo stopped at one package's failure. */
export function leftPackagesUnrun(output: string): boolean {
  if (/ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|^ *Tasks not run because their dependencies failed/m.test(output)) return true;
  const [, done, total] = /^ Tasks: +(\d+) successful, (\d+) total$/m.exec(output) ?? [];
  const failed = /^Failed: +(\S+#.*)$/m.exec(output)?.[1]?.split(', ');
  return failed !== undefined && Number(done) + failed.length < Number(total);
}

/** Whether Nx kept to itself what the packages that passed printed. */
export function hidPackages(output: string): boolean {
  return /^Output of \d+ successful tasks? (was|were) not shown/m.test(output);
}
