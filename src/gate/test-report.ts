import { stripVTControlCharacters } from 'node:util';
import { groupByPrefix, hidPackages, leftPackagesUnrun, prefixOf } from '../toolchains/runners/prefixes.ts';
import { sumOf, type TestReport } from '../toolchains/runners/test-report.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { readLog } from './check-log.ts';
import type { CommandRun } from './sample.ts';

const READERS = TOOLCHAINS.flatMap(({ runners = [] }) => runners.flatMap(({ read }) => read ?? []));
const LONGEST_OUTPUT = 16 * 2 ** 20;
/** Turborepo may start pnpm, and each adds a prefix. */
const MOST_PREFIXES = 2;
const remembered = new WeakMap<CommandRun, TestReport | undefined>();

/** The account of every known runner in the output, added up; undefined where there is none. */
export function readTestReport(output: string): TestReport | undefined {
  const text = stripVTControlCharacters(output);
  const lines = text.split(/\r?\n/).map((line) => line.slice(0, 1000));
  const testReport = sumOf(reportsIn(lines, MOST_PREFIXES));
  return (
    testReport && {
      ...testReport,
      ...(leftPackagesUnrun(text) && { cutShort: true }),
      ...(hidPackages(text) && { counted: false }),
    }
  );
}

/** Much looks like a prefix, as `Tests:` does. It is one where the lines behind it are a runner's. */
function reportsIn(lines: readonly string[], depth: number): TestReport[] {
  const prefixed = new Map<string, TestReport[]>();
  for (const [prefix, group] of depth > 0 ? groupByPrefix(lines) : []) {
    const reports = prefix && group.length > 1 ? reportsIn(group, depth - 1) : [];
    if (reports.length > 0) prefixed.set(prefix, reports);
  }
  const rest = (prefixed.size > 0 ? lines.filter((line) => !prefixed.has(prefixOf(line))) : lines).join('\n');
  return [...READERS.flatMap((read) => read(rest) ?? []), ...[...prefixed.values()].flat()];
}

export function testReportOf(run: CommandRun | undefined): TestReport | undefined {
  if (run && !remembered.has(run)) remembered.set(run, accountOf(run));
  return run && remembered.get(run);
}

function accountOf(run: CommandRun): TestReport | undefined {
  const { text, cut } = readLog(run.log, LONGEST_OUTPUT);
  const printed = readTestReport(text);
  const testReport = fuller(printed && cut ? { ...printed, counted: false } : printed, run.written);
  // Which tests such a check runs depends on the change, so only its failures say anything.
  if (run.selective && testReport) return run.exitCode === 0 ? undefined : { ...testReport, counted: false };
  return testReport;
}

/** XML names every test, but the output may hold a second runner's, and says what failed to build. */
function fuller(printed: TestReport | undefined, written: TestReport | undefined): TestReport | undefined {
  if (!printed || !written) return printed ?? written;
  const size = ({ passed, failed }: TestReport): number => passed + failed;
  if (size(printed) > size(written)) return printed;
  return { ...written, loaded: written.loaded && printed.loaded, cutShort: printed.cutShort };
}

/** The end of a command's output. */
export function outputOf(run: CommandRun): string {
  return readLog(run.log, LONGEST_OUTPUT).text;
}
