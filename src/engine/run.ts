import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentChoice } from '../agents/profiles.ts';
import type { Fault } from '../agents/session.ts';
import type { Config } from '../config/schema.ts';
import { Gate } from '../gate/gate.ts';
import type { GateSetting } from '../gate/sampler.ts';
import type { ItemSettled, JournalEvent, JournalRecord, Pinned, RunEnded, RunStarted } from '../journal/events.ts';
import type { RunFiles } from '../journal/run-folder.ts';
import { JournalWriter } from '../journal/writer.ts';
import type { Invocation } from '../system/invocation.ts';
import { type Secret, secretsAmong } from '../system/secrets.ts';
import { keepHeapSmall, optimiseOnlyHotCode } from '../system/v8-flags.ts';
import { copiedSecrets } from '../workspace/copied-secrets.ts';
import { findNamedFiles } from '../workspace/named-files.ts';
import type { Workspaces } from '../workspace/workspace.ts';
import { AgentLog } from './agent-log.ts';
import { ArtifactCopies } from './artifact-copies.ts';
import { addUsage, Budget } from './budget.ts';
import { Halt } from './halt.ts';
import { digestsOf, type KeptWork, pinTree } from './kept-work.ts';
import { LandingQueue } from './landing-queue.ts';
import type { Project } from './project.ts';
import type { Rules } from './rules.ts';
import type { Assignment } from './work-item.ts';

export interface RunObserver {
  observe(record: JournalRecord): void;
  close(): void;
}

/** What a command that makes a Run adds to its Invocation. */
export interface RunInvocation extends Invocation {
  /** The agent flags. */
  choice?: AgentChoice;
  fullAccess?: boolean;
  /** Set by a command that makes several Runs, so that none is bound by what an earlier one's agent wrote. */
  rules?: Rules;
  /** What was typed, for `answer` to run again. */
  command?: RunStarted['command'];
  /** Past `runs.max_active` the Run waits, and is not refused. */
  waitsTurn?: boolean;
  /** Called once for each Run, when its folder exists. */
  watch?(runId: string, files: RunFiles): RunObserver;
}

export interface RunSetup {
  project: Project;
  config: Config;
  invocation: RunInvocation;
  /** The command, such as `implement`. */
  kind: string;
  /** What it works on, such as `spec:<slug>` or `pr:<n>`. */
  target: string;
  /** The same for every rerun of this work, and for nothing else, such as `spec:<slug>`. It is locked, and kept work is filed under it. */
  scope: string;
  /** The branch that it lands on, which it has to itself. */
  branch?: string;
  /** For commit subjects, where `branch` was made from prose and so cannot tell. False where there is none. */
  ticket?: string | false;
  /** Whether the checkout is meant to be on that branch. */
  inCheckout?: boolean;
  /** What else it has to itself, in words such as `checkout <path>`. */
  locks?: readonly string[];
  /** It starts no agent, so `runs.max_active` does not hold it back. */
  withoutAgent?: boolean;
  /** In place of the pool: one copy, in which the agent and the checks take turns. */
  workspaces?: Workspaces;
  /** Recorded right after its start, before it may have to wait. */
  opening?: JournalEvent;
  checkedAs?: GateSetting['checkedAs'];
  /** What a notification says of this ending, where that is not the ending itself. Undefined sends none. */
  notifyAs?(ended: RunEnded): Promise<RunEnded | undefined>;
}

const STOP_POLL_MS = 250;
const MANY_ITEMS = 25;
const MUCH_OUTPUT = 2 ** 22;

/** One execution of a workflow: its journal, its bounds, and the means to work. `conductRun` makes it. */
export class Run {
  readonly project: Project;
  readonly config: Config;
  /** Aborts on Ctrl-C, and when the time allowed runs out. */
  readonly signal: AbortSignal;
  readonly budget: Budget;
  readonly gate: Gate;
  readonly landing = new LandingQueue(this);
  /** Agent selections that proved unusable, so that the next item does not try them again. */
  readonly faults = new Map<string, Fault>();
  /** The folders of workspaces that hold the only copy of some work. */
  readonly unsaved = new Set<string>();
  /** For each agent that is between turns, the way to end its processes. */
  readonly idleAgents = new Set<() => Promise<void>>();
  readonly settled: Pick<ItemSettled, 'commit' | 'changes'>[] = [];

  private readonly journal: JournalWriter;
  private readonly observer: RunObserver | undefined;
  private readonly expiry = new AbortController();
  private readonly background: Promise<unknown>[] = [];
  private readonly agentLog: AgentLog | undefined;
  private readonly copies: ArtifactCopies | undefined;
  private batches = 0;
  private printed = 0;
  private knownSecrets: Promise<Secret[]> | undefined;

  constructor(
    readonly id: string,
    readonly files: RunFiles,
    readonly setup: RunSetup,
    readonly rules: Rules,
    readonly workspaces: Workspaces,
    readonly kept: KeptWork,
  ) {
    const { project, config, invocation } = setup;
    this.project = project;
    this.config = config;
    this.signal = AbortSignal.any([invocation.signal, this.expiry.signal]);
    this.budget = new Budget(config.budget, (halt) => this.expiry.abort(halt));
    mkdirSync(files.folder, { recursive: true });
    this.journal = new JournalWriter(files.journal);
    this.observer = invocation.watch?.(id, files);
    this.agentLog = config.logs.agent ? new AgentLog(files.folder) : undefined;
    const { artifact_dir: artifacts } = config.defaults;
    this.copies = artifacts
      ? new ArtifactCopies(files.folder, resolve(project.repository.root, artifacts), id, invocation.note)
      : undefined;
    this.gate = new Gate({
      objects: project.repository.objects,
      root: project.repository.root,
      workspaces,
      config,
      runFolder: files.folder,
      signal: this.signal,
      secrets: () => this.secrets(),
      checkedAs: setup.checkedAs,
      onOutput: (item, line) => this.record({ type: 'check-output', item, line }),
      note: (text, item) => this.note(text, item),
      stopIdleAgents: async () => void (await Promise.all([...this.idleAgents].map((stop) => stop()))),
      onEvent: (event) => this.record({ type: 'check', ...event }),
    });
  }

  record(event: JournalEvent): void {
    const record = this.journal.append(event);
    if (event.type === 'turn-ended') addUsage(this.budget.spend, event.usage);
    if (event.type === 'item-settled') this.noteSettled(event);
    if (event.type === 'run-ended') this.journal.flush();
    this.observer?.observe(record);
    this.agentLog?.observe(event);
    this.copies?.observe(event);
  }

  private noteSettled({ commit, changes }: ItemSettled): void {
    this.budget.renew();
    // By now every part of the program that a Run needs has been loaded.
    if (this.settled.push({ commit, changes }) === 1) optimiseOnlyHotCode();
  }

  /** What an agent could read here and must not pass on: the secrets of the environment and of copied files. */
  secrets(): Promise<readonly Secret[]> {
    const inherited = (): Secret[] => secretsAmong(Object.entries(this.setup.invocation.env), 'the environment');
    const { repository } = this.project;
    this.knownSecrets ??= findNamedFiles(repository, this.config.worktree.copy)
      .then((named) => copiedSecrets(repository, named))
      .then((copied) => [...inherited(), ...copied]);
    return this.knownSecrets;
  }

  note(text: string, item?: string): void {
    this.record({ type: 'note', item, text });
  }

  /** A note that must not be missed, so the command's report repeats it. */
  notice(text: string, item?: string): void {
    this.record({ type: 'note', item, text, notice: true });
  }

  /** Raw agent output goes beside the journal, never into it. */
  recordPayload(item: string, source: string, text: string): void {
    if (this.printed < MUCH_OUTPUT && this.printed + text.length >= MUCH_OUTPUT) keepHeapSmall();
    this.printed += text.length;
    appendFileSync(this.files.payloads, `${JSON.stringify({ time: new Date().toISOString(), item, source, text })}\n`);
  }

  /** Returns the item's batch number. */
  startItem(
    { id, key = id, name, title, kind, asks }: Pick<Assignment, 'id' | 'key' | 'name' | 'title' | 'kind' | 'asks'>,
    continues?: string,
  ): number {
    const batch = ++this.batches;
    if (batch === MANY_ITEMS) keepHeapSmall();
    this.record({ type: 'item-started', item: key, name, title, batch, kind, continues, asks: digestsOf(asks) });
    return batch;
  }

  /** Makes `tree`, which is work on `base`, safe from anything that follows. */
  async pin(item: string, base: string, tree: string): Promise<Pinned> {
    const pinned = await pinTree(this.project.repository, { scope: this.setup.scope, item, run: this.id, base, tree });
    this.record(pinned);
    return pinned;
  }

  /** Call before starting new work: it throws if the Run was interrupted, or asked to stop. */
  checkpoint(): void {
    this.signal.throwIfAborted();
    if (existsSync(this.files.stopRequest)) {
      throw new Halt('Stopped', 'a stop was requested', { hint: 'Run the same command again to continue.' });
    }
  }

  /** Waits, unless the Run is interrupted or asked to stop meanwhile: then it throws as `checkpoint` does. */
  async pause(ms: number): Promise<void> {
    const until = Date.now() + ms;
    do {
      await sleep(Math.min(Math.max(until - Date.now(), 0), STOP_POLL_MS));
      this.checkpoint();
    } while (Date.now() < until);
  }

  /** For work whose result nobody waits for. It is cut short when the Run ends. */
  inBackground(work: Promise<unknown>): void {
    this.background.push(work.catch(() => {}));
  }

  /** Ends whatever is still running, so that nothing is recorded after the Run's end. */
  async windDown(): Promise<void> {
    this.expiry.abort();
    await Promise.all([...this.background, this.gate.close()]);
  }

  close(): void {
    this.budget.close();
    this.observer?.close();
    this.journal.close();
  }
}
