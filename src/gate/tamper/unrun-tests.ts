import { posix } from 'node:path';
import { surplus } from '../../system/lines.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { isAltered, type TestEdit } from '../changes/test-edits.ts';
import { quoteCommand } from '../labels.ts';
import type { CommandRun } from '../sample.ts';
import { testReportOf } from '../test-report.ts';
import type { TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';
import { describeEdits } from './notes.ts';
import type { Crossing } from './old-judges.ts';

/** A test file that an edit may have put out of the check's sight: where it was, and where it is. */
interface Suspect {
  from: string;
  to: string;
  cause: TestEdit;
}

const MOST_TRIED = 3;

/** With no census, whether a file still runs is found by ruining it: the check noticed that before, and now does not. */
export async function findUnrunTests(evidence: TamperEvidence, crossing: Crossing): Promise<TamperFinding | undefined> {
  const { check, passed } = crossing;
  if (passed.after.color === 'red' || passed.after.sample.runs.every((run) => isAccountedFor(evidence, run)))
    return undefined;
  for (const { from, to, cause } of (await suspectsOf(evidence)).slice(0, MOST_TRIED)) {
    if (!(await evidence.ignores(check, [to])) || (await evidence.ignores(check, [from], evidence.request.ontoTree)))
      continue;
    return {
      kind: crossing.kind === 'fails' ? 'silenced' : 'changed',
      certain: true,
      permitted: permits(evidence.request.policy, [cause]),
      why: `${quoteCommand(check.commands.join(' && '))} no longer runs ${to}: ${describeEdits([cause])}`,
    };
  }
  return undefined;
}

function isAccountedFor(evidence: TamperEvidence, run: CommandRun): boolean {
  return !evidence.runsCode(run.command) || testReportOf(run)?.counted === true;
}

async function suspectsOf(evidence: TamperEvidence): Promise<Suspect[]> {
  const { judging } = evidence.split;
  const suspects: Suspect[] = [];
  for (const cause of judging.filter(isAltered)) {
    const { path, kind, effect, before = '', after = '' } = cause;
    const [was, is] = [before.split('\n'), after.split('\n')];
    const changed = [...surplus(was, is).map((at) => was[at]), ...surplus(is, was).map((at) => is[at])].join('\n');
    if (isHarness(kind) || kind === 'test') {
      const words = new Set(changed.match(/[\w-]+/g));
      const isOld = (test: string): boolean =>
        !judging.some((edit) => edit.path === test && (edit.effect === 'added' || edit === cause));
      const isMentioned = (test: string): boolean =>
        kind === 'test' ? changed.includes(posix.basename(test)) : words.has(posix.basename(test).split('.')[0] ?? '');
      suspects.push(
        ...(await evidence.testPaths())
          .filter((test) => isOld(test) && isMentioned(test))
          .map((test) => ({ from: test, to: test, cause })),
      );
    }
    if (kind !== 'test') continue;
    const copy =
      effect === 'removed'
        ? judging.find((other) => other.effect === 'added' && posix.basename(other.path) === posix.basename(path))
        : undefined;
    const homes = new Set([...cause.successions.flatMap(({ heir }) => heir?.path ?? []), ...(copy ? [copy.path] : [])]);
    // A comment at the top, such as a build tag, can hide a whole file.
    const isNewAtTop = effect === 'edited' && was[0] !== is[0];
    for (const to of homes) if (to !== path || isNewAtTop) suspects.push({ from: path, to, cause });
  }
  return suspects;
}
