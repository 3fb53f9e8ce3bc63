import { posix } from 'node:path';
import { simpleCommands, unwrap } from '../../toolchains/shell.ts';
import { isMeddling, type TestEdit } from '../changes/test-edits.ts';
import type { Passed } from '../judging.ts';
import type { Check } from '../request.ts';
import { testReportOf } from '../test-report.ts';
import type { TamperEvidence } from './evidence.ts';

/** The commands of a check that the old judges can answer for; undefined where there are none, or no need to ask. */
export async function checkToCross(evidence: TamperEvidence, { check, role }: Passed): Promise<Check | undefined> {
  const { policy, checks } = evidence.request;
  const { judging } = evidence.split;
  const isRepair = policy.tampering === 'repair';
  if (role === 'other' && (checks.own || checks.repository !== undefined)) return undefined;
  if (!judging.some((edit) => isRepair || isMeddling(edit)) && !(await redefinesTest(evidence))) return undefined;
  const before = await evidence.knownBefore(check);
  const commands = check.commands.filter((command) => {
    const { callees } = evidence.checkScripts(command);
    if (!evidence.runsCode(command) && !callees.some(({ path }) => judging.some((edit) => edit.path === path)))
      return false;
    const run = before?.runs.find((each) => each.command === command);
    const report = testReportOf(run);
    const lackedTests = run ? run.exitCode !== 0 && !(report?.loaded && report.failed > 0) : before !== undefined;
    return isRepair || !lackedTests || !asksForWhatIsNew(evidence, command);
  });
  return commands.length > 0 ? { ...check, commands } : undefined;
}

/** In Ruby, a new file can reopen the class of another and replace a test there. */
async function redefinesTest(evidence: TamperEvidence): Promise<boolean> {
  for (const { path, now, addedTests } of evidence.split.judging.filter((edit) => edit.path.endsWith('.rb'))) {
    const fresh = now?.tests.filter(({ title }) => addedTests.includes(title)) ?? [];
    for (const [other, text] of await evidence.testTexts()) {
      const redefines = fresh.some(
        ({ title, suites }) => text.includes(`def ${title}\n`) && text.includes(`class ${suites.at(-1)}`),
      );
      if (other !== path && redefines) return true;
    }
  }
  return false;
}

/** Whether the command names a script, a test file or a test that only the proposal has. Without them it must fail. */
function asksForWhatIsNew(evidence: TamperEvidence, command: string): boolean {
  const { callees, commands } = evidence.checkScripts(command);
  const operands = [...simpleCommands(command), ...commands].flatMap(({ words }) => unwrap(words).slice(1));
  const names = operands
    .filter((word) => !word.startsWith('-') || word.includes('='))
    .flatMap((word) => [posix.normalize(word), ...word.split(/[:.=/^$#]+/)])
    .filter((name) => /\w{3}/.test(name) && !/^(tests?|spec|passed|build|run)$/.test(name));
  const isCalled = (path: string): boolean =>
    callees.some((callee) => callee.path === path && callee.body === undefined && !/^(pre|post)/.test(callee.name));
  return evidence.split.judging.some((edit) => {
    const { path, effect, before = '' } = edit;
    const spellings = [path, posix.basename(path).split('.')[0]];
    if (effect === 'added' && (isCalled(path) || names.some((name) => spellings.includes(name)))) return true;
    return names.some((name) => namesOfTests(edit).includes(name) && !before.includes(name));
  });
}

/** A script or a build file declares no test that can be read, so any of its words may name one. */
function namesOfTests({ kind, effect, now, after = '', addedTests }: TestEdit): string {
  if (now && now.tests.length > 0) return addedTests.join('\n');
  return kind === 'config' || effect === 'added' ? '' : after;
}
