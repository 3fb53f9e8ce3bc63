import type { Callee } from '../../toolchains/check-scripts.ts';
import { testsInFile } from '../../toolchains/declared-tests.ts';
import { isCode, kindOf } from '../../toolchains/file-kinds.ts';
import type { Kind, Mixture } from '../../toolchains/judging-parts.ts';
import { parseMakefile } from '../../toolchains/makefile.ts';
import { inlineTestsOf } from './inline-tests.ts';
import { mixtureOf } from './mixed-files.ts';
import type { Versions } from './versions.ts';

/** What the checks and the settings say of which files judge. */
interface Surroundings {
  callees: readonly Callee[];
  /** The package scripts and make targets that judge. */
  called: ReadonlySet<string>;
  isListed(path: string): boolean;
  mayJudge(file: Versions): Promise<boolean>;
}

/** With neither `kind` nor `mixture`, a file is source. With both, `kind` holds unless its judging part changed. */
export interface Role {
  kind?: Kind;
  mixture?: Mixture;
  presumed?: boolean;
}

export async function roleOf(file: Versions, { callees, called, isListed, mayJudge }: Surroundings): Promise<Role> {
  const { path, before, after } = file;
  const text = before ?? after ?? '';
  const named = kindOf(path, after ?? text);
  if (named) return { kind: named };
  if (isListed(path)) return { kind: isCode(path, text) ? 'test' : 'data' };
  if (callees.some((callee) => callee.type === 'file' && callee.judges && callee.path === path))
    return { kind: 'script' };
  const isMakefile = callees.some((callee) => callee.type === 'target' && callee.path === path);
  const mixture = mixtureOf(isMakefile ? 'Makefile' : path, called) ?? (await inlineTestsOf(path, [before, after]));
  if (mixture) return { mixture, kind: changesBuild(file, callees) ? 'build' : undefined };
  if (await isMostlyTests(path, text)) return { kind: 'test' };
  return (await mayJudge(file)) ? { kind: isCode(path, text) ? 'script' : 'data', presumed: true } : {};
}

/** A runner can be told to collect files of any name. */
async function isMostlyTests(path: string, text: string): Promise<boolean> {
  if (!/assert|expect|should/i.test(text)) return false;
  const tests = (await testsInFile(path, text)).filter(({ assertions }) => assertions.length > 0);
  const filled = (lines: readonly string[]): number => lines.filter((line) => line.trim() !== '').length;
  return 2 * filled(tests.flatMap(({ body }) => body)) >= filled(text.split('\n'));
}

/** Whether a Makefile that the check reads has other variables, or other rules on the way to the check's targets. */
function changesBuild({ path, before, after }: Versions, callees: readonly Callee[]): boolean {
  const reached = new Set(
    callees.flatMap((callee) => (callee.type === 'target' && callee.path === path ? callee.name : [])),
  );
  if (reached.size === 0) return false;
  const build = (text = ''): string =>
    parseMakefile(text)
      .filter(
        ({ variable, targets }) =>
          variable !== undefined || targets.some((name) => reached.has(name) || /[%$]/.test(name)),
      )
      .map((part) => part.text.trim())
      .join('\n');
  return build(before) !== build(after);
}
