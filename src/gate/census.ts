import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { folderOnDisk } from '../toolchains/folder.ts';
import { sumOf, type TestReport } from '../toolchains/runners/test-report.ts';
import { runnerStartedBy, simpleCommands } from '../toolchains/shell.ts';
import { splitFolder } from '../toolchains/shell-words.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';

export const NAMING_VARIABLES = Object.fromEntries(
  TOOLCHAINS.flatMap(({ namingVariables = {} }) => Object.entries(namingVariables)),
);

/** How to run one command so that its runner names its tests. */
interface Census {
  line: string;
  /** The account in the JUnit XML that has been written since the census was opened. */
  written(): Promise<TestReport | undefined>;
}

/** `report` is `verification.report`. With it the command is left alone, since a flag could replace its reporter. */
export async function openCensus(cwd: string, command: string, report: string | undefined): Promise<Census> {
  const { folder, rest } = splitFolder(command);
  const started = simpleCommands(rest).flatMap((each) => runnerStartedBy(each) ?? []);
  const flags = report === undefined && started.length > 0 ? await namingFlags(cwd, folder, rest) : undefined;
  const globs = report === undefined ? started.flatMap(({ runner }) => runner.reports ?? []) : [report];
  const from = report === undefined ? join(cwd, folder) : cwd;
  // A report that is committed, or that a build cache kept, tells of another run.
  const stale = await stampsOf(from, globs);
  return {
    line: flags ? `${command} ${flags}` : command,
    async written() {
      const fresh = [...(await stampsOf(from, globs))].filter(([path, stamp]) => stale.get(path) !== stamp);
      return fresh.length > 0 ? readReports(fresh.map(([path]) => path)) : undefined;
    },
  };
}

/** Only the very command that would be inferred gets a flag, so that no command of the user's own is changed. */
async function namingFlags(cwd: string, path: string, command: string): Promise<string | undefined> {
  const folder = await folderOnDisk(cwd, path);
  const inferred = await Promise.all(TOOLCHAINS.map(({ inferCheck }) => inferCheck?.(folder)));
  return inferred.find((check) => check?.run === command)?.naming;
}

async function stampsOf(cwd: string, globs: readonly string[]): Promise<Map<string, bigint | undefined>> {
  if (globs.length === 0) return new Map();
  const { glob } = await import('tinyglobby');
  const ignore = ['**/node_modules/**', '**/.git/**'];
  const paths = await glob(globs, { cwd, ignore, absolute: true, dot: true, followSymbolicLinks: false });
  const xml = paths.filter((path) => path.endsWith('.xml') || globs.some((each) => path.endsWith(each))).sort();
  return new Map(xml.map((path) => [path, statSync(path, { bigint: true, throwIfNoEntry: false })?.ctimeNs]));
}

async function readReports(paths: readonly string[]): Promise<TestReport | undefined> {
  const { readJunitXml } = await import('../toolchains/runners/junit-xml.ts');
  try {
    return sumOf(paths.map((path) => readJunitXml(readFileSync(path, 'utf8'))));
  } catch {
    // Without a file that a crash cut off, its tests would seem to be gone.
    return undefined;
  }
}
