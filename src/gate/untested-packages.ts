import { someOf } from '../system/text.ts';
import { kindOf } from '../toolchains/file-kinds.ts';
import { type Folder, folderInTree } from '../toolchains/folder.ts';
import { type CodePackage, packageOf, testFilesOf } from '../toolchains/packages.ts';
import { mayStartSuite, reachOf, stepsOf } from '../toolchains/reach.ts';
import { parseSource } from '../toolchains/syntax.ts';
import { toolchainWith } from '../toolchains/toolchains.ts';
import type { Judging, Passed } from './judging.ts';
import { testReportOf } from './test-report.ts';

const MOST_FILES_PARSED = 10;

/** A doubt for each package whose code was changed, and whose tests none of the checks ran. */
export async function findUntestedPackages(request: Judging, passed: readonly Passed[]): Promise<string[]> {
  const top = await folderInTree(request.objects, request.tree, request.root);
  const doubts: string[] = [];
  const ran = passed.flatMap(({ role, check }) => (role === 'repository' ? check.commands : []));
  const leftOut = request.repositoryChecks.filter(({ run }) => !ran.includes(run));
  const stepsLeftOut = (await Promise.all(leftOut.map(({ run }) => stepsOf(top, run)))).flat();
  for (const { changed, ...target } of await changedPackages(top, request)) {
    const lostItsCheck = (await reachOf(top, stepsLeftOut, target, true)) === 'runs';
    const heard = await namesHeard(top, target, request, passed, lostItsCheck);
    const tests = heard && (await someTestsOf(target));
    // A file in which no test can be read may be a helper, unless a check that was meant for it could not run.
    if (!heard || !tests?.path || (tests.titles.length === 0 && leftOut.length === 0)) continue;
    if (tests.titles.filter((title) => heard.has(title)).length * 2 > tests.titles.length) continue;
    doubts.push(`no check ran the tests beside ${someOf(changed)}, such as ${tests.path}; see verification.checks`);
  }
  return doubts;
}

async function changedPackages(top: Folder, { changes }: Judging): Promise<(CodePackage & { changed: string[] })[]> {
  const packages = new Map<string, CodePackage & { changed: string[] }>();
  const byFolder = new Map<string, CodePackage>();
  for (const { path } of changes) {
    const toolchain = toolchainWith('sources', path);
    if (!toolchain?.syntax || kindOf(path) !== undefined) continue;
    const place = `${toolchain.name}:${path.replace(/[^/]*$/, '')}`;
    const home = byFolder.get(place) ?? (await packageOf(top, path, toolchain));
    byFolder.set(place, home);
    const key = `${toolchain.name}:${home.folder.path}`;
    const found = packages.get(key) ?? { ...home, changed: [] };
    found.changed.push(path);
    packages.set(key, found);
  }
  return [...packages.values()];
}

/**
 * The tests named by the commands that may have run the package's; undefined where one plainly does. Where the package
 * `lostItsCheck`, what may be only a demo does not stand in for that.
 */
async function namesHeard(
  top: Folder,
  target: CodePackage,
  { checks }: Judging,
  passed: readonly Passed[],
  lostItsCheck: boolean,
): Promise<Set<string> | undefined> {
  const heard = new Set<string>();
  for (const { role, after } of passed) {
    for (const run of after.sample.runs) {
      const meantToTest = role === 'repository' || checks.repository === undefined;
      const steps = await stepsOf(top, run.command);
      const reach = await reachOf(top, steps, target, meantToTest);
      const surely = lostItsCheck ? await reachOf(top, steps.filter(mayStartSuite), target, meantToTest) : reach;
      if (surely === 'runs') return undefined;
      const names = reach === 'misses' ? undefined : testReportOf(run)?.names;
      for (const name of Object.values(names ?? {}).flat()) heard.add(name);
    }
  }
  return heard;
}

async function someTestsOf(target: CodePackage): Promise<{ path: string; titles: string[] }> {
  const found = { path: '', titles: [] as string[] };
  let parsed = 0;
  for await (const { path, text } of testFilesOf(target)) {
    const source = await parseSource(path, text);
    const { nodes = [], declaredBy } = source?.syntax.tests ?? {};
    for (const declared of source?.root.descendantsOfType([...nodes]).map((node) => declaredBy?.(node)) ?? []) {
      if (declared?.kind !== 'test' || !declared.title) continue;
      if (found.titles.length === 0) found.path = path;
      found.titles.push(declared.title.text.replace(/^['"`]|['"`]$/g, ''));
    }
    found.path ||= path;
    if (++parsed === MOST_FILES_PARSED) break;
  }
  return found;
}
