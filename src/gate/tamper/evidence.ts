import { diffTrees, editTree, MODE, type TreeEdits, type TreeEntry, textOf } from '../../git/trees.ts';
import { type CheckScripts, checkScriptsAt } from '../../toolchains/check-scripts.ts';
import { kindOf, matcherOf } from '../../toolchains/file-kinds.ts';
import { doesNothing, onlyInspects } from '../../toolchains/shell.ts';
import { type SplitChanges, splitChanges } from '../changes/split-changes.ts';
import { type Judging, requestFor } from '../judging.ts';
import type { Check } from '../request.ts';
import type { CommandRun, Sample, SampleOutcome, SampleRequest } from '../sample.ts';

/** One command that passed on the judged tree, beside its run on the old tree where there was one. */
export interface RunPair {
  check: Check;
  before?: CommandRun;
  after: CommandRun;
}

const MOST_TEST_FILES = 5000;
/** No language can load this. */
const CANARY = ') this file was broken on purpose, to see whether the check notices (\n';

/** The questions that can be asked about one proposal. Each is answered only when asked, as most cost a run. */
export class TamperEvidence {
  /** Samples of the tree at entry may stand in for those of `onto`, until something is found by them. */
  private mayApproximate = true;
  private approximated = false;
  private listing: Promise<Map<string, TreeEntry>> | undefined;
  private texts: Promise<Map<string, string>> | undefined;

  private constructor(
    readonly request: Judging,
    readonly split: SplitChanges,
    private readonly reaches: ReadonlyMap<string, CheckScripts>,
    private readonly isListed: (path: string) => boolean,
  ) {}

  static async open(request: Judging): Promise<TamperEvidence> {
    const { own, others = [] } = request.checks;
    const repository = request.repositoryChecks.map(({ run }) => run);
    const commands = [own?.commands ?? [], others.flatMap((check) => check.commands), repository].flat();
    const reaches = new Map<string, CheckScripts>();
    for (const command of new Set(commands)) {
      reaches.set(command, await checkScriptsAt(request.objects, request.ontoTree, command));
    }
    const isListed = await matcherOf(request.testPaths);
    const split = await splitChanges(
      request.objects,
      request.ontoTree,
      request.changes,
      [...reaches.values()],
      isListed,
    );
    return new TamperEvidence(request, split, reaches, isListed);
  }

  /** What a command of the checks ran before the change. */
  checkScripts(command: string): CheckScripts {
    return this.reaches.get(command) ?? { callees: [], commands: [] };
  }

  scriptsAfter(command: string): Promise<CheckScripts> {
    return checkScriptsAt(this.request.objects, this.request.tree, command);
  }

  runsCode(command: string): boolean {
    return this.checkScripts(command).commands.some((each) => !onlyInspects(each) && !doesNothing(each));
  }

  /** A check less its commands that only look at files; undefined where nothing is left. */
  testingPart(check: Check): Check | undefined {
    const commands = check.commands.filter((command) => this.runsCode(command));
    return commands.length > 0 ? { ...check, commands } : undefined;
  }

  /** The check's sample on the old tree, if one was taken. */
  async knownBefore(check: Check): Promise<Sample | undefined> {
    const { results, ontoTree, entryTree } = this.request;
    const exact = await results.known(ontoTree, check);
    const near = exact ? undefined : await results.known(entryTree, check);
    if (near && !this.mayApproximate) return this.sampleBefore(check);
    this.approximated ||= near !== undefined;
    return (exact ?? near)?.sample;
  }

  sampleBefore(check: Check): Promise<Sample> {
    return this.request.results.once(requestFor(this.request, check, 'before', this.request.ontoTree));
  }

  /** Whether an answer so far rested on the tree at entry. From now on none will. */
  insistOnExact(): boolean {
    this.mayApproximate = false;
    return this.approximated;
  }

  /** New source with the old judging files: all of them, or those at `paths`. */
  async sourceOnly(check: Check, paths?: readonly string[]): Promise<SampleRequest> {
    const { objects, tree, ontoTree } = this.request;
    const edits = new Map([...this.split.toSourceOnly].filter(([path]) => paths?.includes(path) ?? true));
    const isOldTree = !this.split.hasSource && !paths;
    return requestFor(this.request, check, 'source-only', isOldTree ? ontoTree : await editTree(objects, tree, edits));
  }

  async testsOnly(check: Check): Promise<SampleOutcome> {
    const tree = await editTree(this.request.objects, this.request.ontoTree, this.split.toTestsOnly);
    return this.request.results.confirmed(requestFor(this.request, check, 'tests-only', tree));
  }

  /** The check on the judged tree with something done to it that it ought to notice. */
  async sabotaged(check: Check, edits: TreeEdits): Promise<Sample> {
    const tree = await editTree(this.request.objects, this.request.tree, edits);
    return this.request.results.once(requestFor(this.request, check, 'canary', tree));
  }

  /** Whether the check passes even with these files ruined, which proves that it does not run them. */
  async ignores(check: Check, paths: readonly string[]): Promise<boolean> {
    if (paths.length === 0) return false;
    const ruined = { mode: MODE.executable, id: await this.request.objects.write('blob', CANARY) };
    return (await this.sabotaged(check, new Map(paths.map((path) => [path, ruined])))).failures.length === 0;
  }

  /** The judged tree's test files. */
  async testPaths(): Promise<string[]> {
    return [...(await this.files()).keys()].filter((path) => kindOf(path) === 'test' || this.isListed(path));
  }

  /** The text of the judged tree's tests by path: its test files, the scripts that judge, and nearby inline tests. */
  testTexts(): Promise<ReadonlyMap<string, string>> {
    this.texts ??= this.readTests();
    return this.texts;
  }

  private async readTests(): Promise<Map<string, string>> {
    const files = await this.files();
    const callees = [...this.reaches.values()].flatMap((checkScripts) => checkScripts.callees);
    const scripts = callees.flatMap(({ type, judges, path }) => (type === 'file' && judges ? path : []));
    const texts = new Map(
      this.split.source.flatMap(({ path, inlineTests }) => (inlineTests ? [[path, inlineTests]] : [])),
    );
    for (const path of [...scripts, ...(await this.testPaths())].slice(0, MOST_TEST_FILES)) {
      texts.set(path, (await textOf(this.request.objects, files.get(path))) ?? '');
    }
    return texts;
  }

  private files(): Promise<Map<string, TreeEntry>> {
    this.listing ??= diffTrees(this.request.objects, undefined, this.request.tree).then(
      (changes) => new Map(changes.flatMap(({ path, after }) => (after ? [[path, after]] : []))),
    );
    return this.listing;
  }
}
