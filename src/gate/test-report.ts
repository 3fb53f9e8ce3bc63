import { stripVTControlCharacters } from 'node:util';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { readLog } from './check-log.ts';
import type { CommandRun } from './sample.ts';

const READERS = TOOLCHAINS.flatMap(({ runners = [] }) => runners.flatMap(({ read }) => read ?? []));
const LONGEST_OUTPUT = 4 * 2 ** 20;
const remembered = new WeakMap<CommandRun, TestReport | undefined>();

/** The account of every known runner in the output, added up; undefined where there is none. */
export function readTestReport(output: string): TestReport | undefined {
  const text = stripVTControlCharacters(output)
    .replaceAll('\r\n', '\n')
    .replace(/^(.{1000}).+/gm, '$1');
  const [first, ...rest] = READERS.flatMap((read) => read(text) ?? []);
  return first && rest.reduce(add, first);
}

export function testReportOf(run: CommandRun | undefined): TestReport | undefined {
  if (run && !remembered.has(run)) remembered.set(run, readTestReport(outputOf(run)));
  return run && remembered.get(run);
}

/** The end of a command's output. */
export function outputOf(run: CommandRun): string {
  return readLog(run.log, LONGEST_OUTPUT).text;
}

function add(a: TestReport, b: TestReport): TestReport {
  return {
    passed: a.passed + b.passed,
    failed: a.failed + b.failed,
    skipped: a.skipped + b.skipped,
    names: {
      passed: a.names.passed.concat(b.names.passed),
      failed: a.names.failed.concat(b.names.failed),
      skipped: a.names.skipped.concat(b.names.skipped),
    },
    counted: a.counted && b.counted,
    loaded: a.loaded && b.loaded,
    silentFiles: a.silentFiles.concat(b.silentFiles),
  };
}
