export type Result = 'passed' | 'failed' | 'skipped';

/** A runner's own account of one run. */
export interface TestReport extends Record<Result, number> {
  /** The titles that it printed, without their suites or files, so that a test which moves keeps its name. */
  names: Record<Result, string[]>;
  /** False where it names failures but does not count what passed, as plain `go test` does. */
  counted: boolean;
  /** False where a test file could not be loaded or compiled, so that its tests are missing from the account. */
  loaded: boolean;
  /** Files that it reports as having passed although it heard from no test in them. */
  silentFiles: string[];
  /** True where it stopped at a failure, and may have left tests unrun. */
  cutShort?: boolean;
}

export type TestReportReader = (output: string) => TestReport | undefined;

export interface Runner {
  /** The start of a command that runs it. */
  program: RegExp;
  /** Tried on every check's output, since any script may start any runner. */
  read?: TestReportReader;
  /** Each further word is another job, as in `mvn test deploy`. */
  takesJobs?: boolean;
  /** A glob of the JUnit XML files that it writes, from the folder that it runs in. */
  reports?: string;
}

export function emptyTestReport(): TestReport {
  const names = { passed: [], failed: [], skipped: [] };
  return { passed: 0, failed: 0, skipped: 0, names, counted: true, loaded: true, silentFiles: [] };
}

export function reportOf(tests: readonly (readonly [Result, title: string])[]): TestReport {
  const testReport = emptyTestReport();
  for (const [result, title] of tests) {
    testReport[result]++;
    testReport.names[result].push(title);
  }
  return testReport;
}

/** Several accounts as one; undefined where there is none. */
export function sumOf(reports: readonly TestReport[]): TestReport | undefined {
  if (reports.length < 2) return reports[0];
  const total = (result: Result): number => reports.reduce((sum, report) => sum + report[result], 0);
  const names = (result: Result): string[] => reports.flatMap((report) => report.names[result]);
  return {
    passed: total('passed'),
    failed: total('failed'),
    skipped: total('skipped'),
    names: { passed: names('passed'), failed: names('failed'), skipped: names('skipped') },
    counted: reports.every(({ counted }) => counted),
    loaded: reports.every(({ loaded }) => loaded),
    silentFiles: reports.flatMap(({ silentFiles }) => silentFiles),
    cutShort: reports.some(({ cutShort }) => cutShort),
  };
}

/** How many tests ran, at the least. A file that failed to load is counted by some runners, but is no test. */
export function testsRun(testReport: TestReport): number {
  return testReport.passed + (testReport.loaded ? testReport.failed : 0);
}

export function hasFailures(testReport: TestReport | undefined): boolean {
  return testReport !== undefined && (testReport.failed > 0 || !testReport.loaded);
}

/** Whether a passing test that is not named cannot have run. */
export function namesEveryPass(testReport: TestReport): boolean {
  return testReport.counted && testReport.names.passed.length + testReport.silentFiles.length >= testReport.passed;
}

/** The first group of each match. */
export function captures(output: string, pattern: RegExp): string[] {
  return Array.from(output.matchAll(pattern), (match) => match[1] ?? '');
}

/** Adds up summaries such as `1 failed, 2 passed`, given the runner's words for each result. */
export function tally(summaries: readonly string[], words: Readonly<Record<string, Result>>): TestReport {
  const testReport = emptyTestReport();
  for (const [, count, word = ''] of summaries.join('\n').matchAll(/\b(\d{1,9}) ([a-z]+(?: fail\b| out\b)?)/g)) {
    const result = Object.hasOwn(words, word) ? words[word] : undefined;
    if (result) testReport[result] += Number(count);
  }
  return testReport;
}

/** Adds up counts such as `Failures: 2`, given a pattern for their labels. */
export function totalOf(summaries: readonly string[], labels: string): number {
  const counts = captures(summaries.join('\n'), new RegExp(`(?:^ *|, )(?:${labels}): +(\\d+)`, 'gm'));
  return counts.reduce((sum, count) => sum + Number(count), 0);
}

/** A title without the duration that follows it. */
export function untimed(title: string): string {
  return title.replace(/ \(?[\d.]{1,16} ?m?s\)?$/, '');
}

export function lastPart(path: string, separator: string): string {
  return path.split(separator).at(-1) ?? path;
}
