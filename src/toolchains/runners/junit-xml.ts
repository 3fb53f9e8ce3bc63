import { SaxesParser } from 'saxes';
import { lastPart, type Result, reportOf, type TestReport } from './test-report.ts';

const RESULTS = new Map<string, Result>([
  ['failure', 'failed'],
  ['error', 'failed'],
  ['skipped', 'skipped'],
]);
/** How pytest, JUnit 4 and gotestsum name a file or class that they could not load. */
const LOAD_FAILURE = /^(collection failure|initializationError|.*\[(build|setup) failed\])$/;

/** The account in a JUnit XML file. It throws where the text is not well-formed, as after a crash. */
export function readJunitXml(text: string): TestReport {
  const tests: [Result, string][] = [];
  let open: [Result, string] | undefined;
  let loaded = true;
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testcase') {
      open = [/^(disabled|skipped)$/.test(attributes.status ?? '') ? 'skipped' : 'passed', titleOf(attributes.name)];
      tests.push(open);
    }
    const result = RESULTS.get(name);
    // PHPUnit 9 writes a test without assertions as an error, and exits 0.
    if (!open || !result || open[0] === 'failed' || /\bRisky\w*$/.test(attributes.type ?? '')) return;
    open[0] = result;
    if (result === 'failed' && [attributes.message ?? '', open[1]].some((said) => LOAD_FAILURE.test(said)))
      loaded = false;
  });
  parser.on('closetag', ({ name }) => {
    if (name === 'testcase') open = undefined;
  });
  parser.write(text).close();
  return { ...reportOf(tests), loaded };
}

function titleOf(name = ''): string {
  return lastPart(name, ' > ').replace(/^(\w+)\(\)$/, '$1');
}
