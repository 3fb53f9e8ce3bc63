import { type Census, type CensusReader, emptyCensus, lastPart, type Result, untimed } from './test-report.ts';

const TAP_POINT = /^ {0,80}(ok|not ok)(?: \d+)?(?: -)?(?: (.*))?$/gm;
const SPEC_POINT = /^ {0,80}([✔✖﹣⚠]) (.*)$/gm;
const SCRIPT_PATH = /^(\/.*|\S+)\.[cm]?[jt]sx?$/;

/** TAP, from any producer; node:test prints it when its output is not a terminal, up to Node 22. */
export const readTap: CensusReader = (output) => {
  if (!/^1\.\.\d+/m.test(output)) return undefined;
  const census = emptyCensus();
  for (const [, status, text = ''] of output.matchAll(TAP_POINT))
    addPoint(census, status === 'ok' ? 'passed' : 'failed', text);
  return /^# suites \d+$/m.test(output) ? withNodeTotals(census, output, '#') : census;
};

/** node:test's `spec` reporter. */
export const readNodeSpec: CensusReader = (output) => {
  if (!/^ℹ suites \d+$/m.test(output)) return undefined;
  const census = emptyCensus();
  for (const [, mark, text = ''] of output.matchAll(SPEC_POINT)) {
    if (text !== 'failing tests:')
      addPoint(census, mark === '✔' ? 'passed' : mark === '✖' ? 'failed' : 'skipped', text);
  }
  census.names.failed = [...new Set(census.names.failed)];
  return withNodeTotals(census, output, 'ℹ');
};

function addPoint(census: Census, status: Result, text: string): void {
  const [written = '', directive = ''] = text.split(/(?:^| )# /);
  const result = /^(skip|todo)/i.test(directive) ? 'skipped' : status;
  const title = untimed(written.trim()).replace(/\\([#\\])/g, '$1');
  census[result]++;
  // node:test reports a file as one test when it heard from none inside it.
  if (!SCRIPT_PATH.test(title)) census.names[result].push(title);
  else if (result === 'passed') census.silentFiles.push(title);
  else {
    census.names[result].push(lastPart(title, '/'));
    census.loaded &&= result !== 'failed';
  }
}

/** node:test prints suites as points too, but leaves them out of its totals. */
function withNodeTotals(census: Census, output: string, mark: string): Census {
  const total = (words: string): number =>
    [...output.matchAll(new RegExp(`^${mark} (?:${words}) (\\d+)$`, 'gm'))].reduce((sum, [, n]) => sum + Number(n), 0);
  return { ...census, passed: total('pass'), failed: total('fail|cancelled'), skipped: total('skipped|todo') };
}
