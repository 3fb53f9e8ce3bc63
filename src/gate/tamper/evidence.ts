import { diffTrees, editTree, MODE, type TreeEdits, type TreeEntry, textOf } from '../../git/trees.ts';
import { type Reach, reachAt } from '../../toolchains/check-scripts.ts';
import { kindOf, matcherOf } from '../../toolchains/file-kinds.ts';
import { doesNothing, onlyInspects } from '../../toolchains/shell.ts';
import { type Halves, splitHalves } from '../changes/split-changes.ts';
import { requestFor, type Trial } from '../judging.ts';
import type { Check } from '../request.ts';
import type { CommandRun, Outcome, Sample, SampleRequest } from '../sample.ts';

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
export class Inquiry {
  /** Samples of the tree at entry may stand in for those of `onto`, until something is found by them. */
  private mayApproximate = true;
  private approximated = false;
  private listing: Promise<Map<string, TreeEntry>> | undefined;
  private texts: Promise<Map<string, string>> | undefined;

  private constructor(
    readonly trial: Trial,
    readonly halves: Halves,
    private readonly reaches: ReadonlyMap<string, Reach>,
    private readonly isListed: (path: string) => boolean,
  ) {}

  static async open(trial: Trial): Promise<Inquiry> {
    const { own, others = [], repository } = trial.checks;
    const commands = [own?.commands ?? [], others.flatMap((check) => check.commands), repository ?? []].flat();
    const reaches = new Map<string, Reach>();
    for (const command of new Set(commands)) {
      reaches.set(command, await reachAt(trial.objects, trial.ontoTree, command));
    }
    const isListed = await matcherOf(trial.testPaths);
    const halves = await splitHalves(trial.objects, trial.ontoTree, trial.changes, [...reaches.values()], isListed);
    return new Inquiry(trial, halves, reaches, isListed);
  }

  /** What a command of the checks ran before the change. */
  reach(command: string): Reach {
    return this.reaches.get(command) ?? { callees: [], commands: [] };
  }

  reachAfter(command: string): Promise<Reach> {
    return reachAt(this.trial.objects, this.trial.tree, command);
  }

  runsCode(command: string): boolean {
    return this.reach(command).commands.some((each) => !onlyInspects(each) && !doesNothing(each));
  }

  /** A check less its commands that only look at files; undefined where nothing is left. */
  testingPart(check: Check): Check | undefined {
    const commands = check.commands.filter((command) => this.runsCode(command));
    return commands.length > 0 ? { ...check, commands } : undefined;
  }

  /** The check's sample on the old tree, if one was taken. */
  async knownBefore(check: Check): Promise<Sample | undefined> {
    const { results, ontoTree, entryTree } = this.trial;
    const exact = await results.known(ontoTree, check);
    const near = exact ? undefined : await results.known(entryTree, check);
    if (near && !this.mayApproximate) return this.sampleBefore(check);
    this.approximated ||= near !== undefined;
    return (exact ?? near)?.sample;
  }

  sampleBefore(check: Check): Promise<Sample> {
    return this.trial.results.once(requestFor(this.trial, check, 'before', this.trial.ontoTree));
  }

  /** Whether an answer so far rested on the tree at entry. From now on none will. */
  insistOnExact(): boolean {
    this.mayApproximate = false;
    return this.approximated;
  }

  /** New source with the old judging files: all of them, or those at `paths`. */
  async sourceOnly(check: Check, paths?: readonly string[]): Promise<SampleRequest> {
    const { objects, tree, ontoTree } = this.trial;
    const edits = new Map([...this.halves.toSourceOnly].filter(([path]) => paths?.includes(path) ?? true));
    const isOldTree = !this.halves.hasSource && !paths;
    return requestFor(this.trial, check, 'source-only', isOldTree ? ontoTree : await editTree(objects, tree, edits));
  }

  async testsOnly(check: Check): Promise<Outcome> {
    const tree = await editTree(this.trial.objects, this.trial.ontoTree, this.halves.toTestsOnly);
    return this.trial.results.confirmed(requestFor(this.trial, check, 'tests-only', tree));
  }

  /** The check on the judged tree with something done to it that it ought to notice. */
  async sabotaged(check: Check, edits: TreeEdits): Promise<Sample> {
    const tree = await editTree(this.trial.objects, this.trial.tree, edits);
    return this.trial.results.once(requestFor(this.trial, check, 'canary', tree));
  }

  /** Whether the check passes even with these files ruined, which proves that it does not run them. */
  async ignores(check: Check, paths: readonly string[]): Promise<boolean> {
    if (paths.length === 0) return false;
    const ruined = { mode: MODE.executable, id: await this.trial.objects.write('blob', CANARY) };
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
    const callees = [...this.reaches.values()].flatMap((reach) => reach.callees);
    const scripts = callees.flatMap(({ type, judges, path }) => (type === 'file' && judges ? path : []));
    const texts = new Map(
      this.halves.source.flatMap(({ path, inlineTests }) => (inlineTests ? [[path, inlineTests]] : [])),
    );
    for (const path of [...scripts, ...(await this.testPaths())].slice(0, MOST_TEST_FILES)) {
      texts.set(path, (await textOf(this.trial.objects, files.get(path))) ?? '');
    }
    return texts;
  }

  private files(): Promise<Map<string, TreeEntry>> {
    this.listing ??= diffTrees(this.trial.objects, undefined, this.trial.tree).then(
      (changes) => new Map(changes.flatMap(({ path, after }) => (after ? [[path, after]] : []))),
    );
    return this.listing;
  }
}
