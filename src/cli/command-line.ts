/** The part of a command line in which flags count: what follows `--` is only text. */
export function beforeDashes(args: string[]): string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

/** `flags` come after those that were typed, and so win over them. */
export function withFlags(args: string[], ...flags: string[]): string[] {
  return args.toSpliced(beforeDashes(args).length, 0, ...flags);
}
