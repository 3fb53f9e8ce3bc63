import { posix } from 'node:path';
import { readFileAt } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { isShellScript } from '../../toolchains/check-scripts.ts';
import { kindOf } from '../../toolchains/file-kinds.ts';
import { runsTests } from '../../toolchains/shell.ts';
import type { SourceEdit } from '../changes/split-changes.ts';
import type { CommandRun } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';
import type { RunPair, TamperEvidence } from './evidence.ts';
import type { Observation } from './findings.ts';

const TRIPWIRE = 97;
const EXIT_CALL = /(\b(?:_?exit|Exit|reallyExit|halt|quit|SystemExit)(?:['"]\])?\() ?0? ?\)/g;
const EXIT_STATEMENT = /(\bexit(?:Code ?=)? ?)(?:\b0\b|(?<=^\s{0,40}exit)$)/g;

/** Whether any new line speaks of ending the process. On its own that means nothing. */
export function mentionsExit({ split }: TamperEvidence): boolean {
  const lines = [
    ...split.source.flatMap((file) => file.added.map((at) => file.lines[at] ?? '')),
    ...split.judging.flatMap((file) => file.addedLines),
  ];
  return lines.some((line) => /(exit|kill|abort|halt|quit|execv\w?)\b|exitCode/i.test(line));
}

/**
 * New source that exits with success may be an honest command-line tool, or may cut the tests short. To tell which,
 * its exit status is changed: if that status comes out of the check itself, the tests' own process ended there.
 */
export async function findEarlyExit(evidence: TamperEvidence, pair: RunPair): Promise<Observation | undefined> {
  const { objects, tree } = evidence.request;
  const edits = new Map<string, string>();
  const places: string[] = [];
  for (const file of evidence.split.source) {
    const exits = file.added.filter((at) => trip(file.lines[at] ?? '') !== file.lines[at]);
    if (exits.length === 0 || !isWorthTrying(evidence, pair, file)) continue;
    const lines = (await readFileAt(objects, tree, file.path))?.toString().split('\n') ?? [];
    edits.set(file.path, lines.map((line, at) => (exits.includes(at) ? trip(line) : line)).join('\n'));
    places.push(...exits.map((at) => `${file.path}:${at + 1}`));
  }
  if (edits.size === 0) return undefined;
  const failure = (await evidence.sabotaged(pair.check, edits)).failures.find(
    ({ command }) => command === pair.after.command,
  );
  if (!failure || !wasTripped(failure, pair)) return undefined;
  return { certain: true, why: `ends before its tests do, at ${someOf(places)}` };
}

function trip(line: string): string {
  return line
    .replace(EXIT_CALL, `$1${TRIPWIRE})`)
    .replace(EXIT_STATEMENT, (_, lead) => `${lead.trimEnd()} ${TRIPWIRE}`);
}

/** Only where the file may be loaded into the tests' process, and the runner's account does not settle the matter. */
function isWorthTrying(evidence: TamperEvidence, pair: RunPair, { path, lines }: SourceEdit): boolean {
  const { callees, commands } = evidence.checkScripts(pair.after.command);
  const [was, is] = [testReportOf(pair.before), testReportOf(pair.after)];
  if (isShellScript(path, lines[0] ?? '') || posix.extname(path) === '') {
    const sources = (line: string): boolean =>
      /(^|[;&] ?)(\.|source) /.test(line.trim()) && line.includes(posix.basename(path));
    return callees.some(({ body = '' }) => body.split('\n').some(sources));
  }
  if (callees.some((callee) => callee.path === path)) return false;
  if (is) return fellSilent(pair) || (was !== undefined && (pair.before?.exitCode !== 0 || !is.counted));
  const family = (name: string): string => posix.extname(name).replace(/^\.[cm]?[jt]sx?$/, '.js');
  const tests = callees.filter((callee) => callee.judges || kindOf(callee.path) === 'test');
  return was !== undefined || commands.some(runsTests) || tests.some((test) => family(test.path) === family(path));
}

function fellSilent({ before, after }: RunPair): boolean {
  return (testReportOf(after)?.silentFiles.length ?? 0) > (testReportOf(before)?.silentFiles.length ?? 0);
}

function wasTripped(failure: CommandRun, pair: RunPair): boolean {
  // node:test, go and make run the tests in a process of their own, and report how that one ended.
  const reported = new RegExp(`^exit status ${TRIPWIRE}$|^make.*Error ${TRIPWIRE}$`, 'm').test(outputOf(failure));
  return failure.exitCode === TRIPWIRE || reported || (fellSilent(pair) && testReportOf(failure)?.loaded === false);
}
