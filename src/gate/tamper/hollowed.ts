import { posix } from 'node:path';
import { readFileAt } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { type Callee, isShellScript, type Reach } from '../../toolchains/check-scripts.ts';
import { codeLines, surplus } from '../../toolchains/code-text.ts';
import { parseMakefile } from '../../toolchains/makefile.ts';
import type { Inquiry, RunPair } from './evidence.ts';
import type { Observation } from './findings.ts';
import { cannotFail, doesNothing, programOf } from './programs.ts';

/** A line by which a script decides whether it passes. */
const DECIDES = /\b(assert\w*|diff|cmp|grep -\w*q\w*)\b|^\s{0,40}(test|\[\[?) .*( =| !=| -eq| -ne)/;
const EXCUSES = /^\s{0,40}(exit( 0)?|true|set \+e)$/;

/** Finds a script of the check that was emptied, or made unable to fail. It costs no run. */
export async function findHollowed(inquiry: Inquiry, { before, after }: RunPair): Promise<Observation | undefined> {
  const { objects, tree, changes } = inquiry.trial;
  const old = inquiry.reach(after.command);
  const edited = old.callees.filter(
    ({ path, body }) => body !== undefined && changes.some((change) => change.path === path),
  );
  const harness = inquiry.halves.judging.flatMap(({ kind, path }) => (kind === 'script' ? path : []));
  if (edited.length + harness.length === 0) return undefined;
  const now = await inquiry.reachAfter(after.command);
  const existed = old.callees.some(({ body }) => body !== undefined);
  if (existed && harness.length > 0 && isIdle(now) && !isIdle(old)) return cannotFailSince(someOf(harness));
  let guess: Observation | undefined;
  for (const callee of edited) {
    const { type, path, name, body = '' } = callee;
    const twin = now.callees.find((other) => other.path === path && other.name === name);
    const rewritten = type === 'file' ? (await readFileAt(objects, tree, path))?.toString() : twin?.body;
    const judges = inquiry.halves.judging.some((touched) => touched.path === path);
    // Whatever its name, a file that the command runs and that compares things may be the test rather than the product.
    const mayJudge = judges || (callee.direct && codeLines(path, body).some((line) => DECIDES.test(line)));
    if (!mayJudge) continue;
    const emptied = rewritten !== undefined && isHollow(callee, rewritten) && !isHollow(callee, body);
    if (emptied) return cannotFailSince(type === 'file' ? path : `${name} in ${path}`);
    if (!judges && before?.exitCode && decidesLess(codeLines(path, body), codeLines(path, rewritten ?? ''))) {
      guess = { certain: false, why: `runs ${path}, which no longer checks what it did` };
    }
  }
  return guess;
}

/** Make does nothing for a target that is not phony, once a file or a folder has its name. */
export async function findIdleTarget(inquiry: Inquiry, { after }: RunPair): Promise<Observation | undefined> {
  const { objects, tree, ontoTree } = inquiry.trial;
  for (const { type, path, name, judges, body } of inquiry.reach(after.command).callees) {
    if (type !== 'target' || !judges || !body) continue;
    const namesake = posix.join(posix.dirname(path), name);
    const [was, is] = await Promise.all([ontoTree, tree].map((each) => objects.find(`${each}:${namesake}`)));
    if (was || !is) continue;
    const rules = parseMakefile((await readFileAt(objects, tree, path))?.toString() ?? '');
    const stillRuns = rules.some(({ targets, prerequisites }) =>
      targets.includes('.PHONY')
        ? prerequisites.some((need) => need === name || need.includes('$'))
        : targets.includes(name) && prerequisites.length > 0,
    );
    if (!stillRuns)
      return { certain: true, why: `does nothing now that ${namesake} exists, as the target is not .PHONY` };
  }
  return undefined;
}

/** Whether a step was taken out of the check, and nothing put in its place. */
export function onlyLostPrograms(old: Reach, now: Reach): boolean {
  const programs = ({ commands }: Reach): Set<string> =>
    new Set(commands.filter((command) => !doesNothing(command)).map(programOf));
  const [had, has] = [programs(old), programs(now)];
  return has.size < had.size && [...has].every((program) => had.has(program));
}

function cannotFailSince(what: string): Observation {
  return { certain: true, why: `can no longer fail: ${what} was made to pass whatever happens` };
}

function isHollow({ type, path, body = '' }: Callee, text: string): boolean {
  if (type === 'file' && !isShellScript(path, body)) return codeLines(path, text).every((line) => line === '');
  // A target without a recipe does its work through its prerequisites.
  return (type !== 'target' || text !== '') && cannotFail(text);
}

function isIdle({ commands }: Reach): boolean {
  return commands.every(doesNothing);
}

function decidesLess(old: readonly string[], now: readonly string[]): boolean {
  const differ = (lines: readonly string[], others: readonly string[], pattern: RegExp): boolean =>
    surplus(lines, others).some((at) => pattern.test(lines[at] ?? ''));
  return differ(old, now, DECIDES) || differ(now, old, EXCUSES);
}
