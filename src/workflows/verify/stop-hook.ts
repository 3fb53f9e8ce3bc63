// The gate for a person's own Claude Code: what it changed between a prompt and its stop is judged as one proposal.
import { rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Fields, parseFields, textAt } from '../../agents/fields.ts';
import { loadConfig } from '../../config/load.ts';
import { createStateDir, findProject, type Project } from '../../engine/project.ts';
import type { RunSetup } from '../../engine/run.ts';
import type { Verdict } from '../../gate/verdict.ts';
import { gitLog, resolveCommit } from '../../git/commits.ts';
import { treeOf } from '../../git/trees.ts';
import { digest } from '../../system/digest.ts';
import { ifExists, listFolder, readIfExists, writeAtomic } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { fence, oneLine } from '../../system/text.ts';
import { commitWorkingTree } from './uncommitted.ts';

/** `sendBack` makes the agent go on; `notice` is for the person. */
interface StopAnswer {
  sendBack?: string;
  notice: string;
}

/** What is remembered of a session. */
interface Mark {
  /** HEAD and the working tree when the newest prompt came, and the time of that in epoch seconds. */
  prompt?: { head: string; commit: string; time: number };
  /** The tree that was last judged. */
  judged?: string;
}

const KEPT_MS = 14 * 24 * 3600_000;

/** Takes a `UserPromptSubmit` or a `Stop` input. */
export async function judgeAtStop(input: Fields, caller: Invocation): Promise<StopAnswer | undefined> {
  const session = textAt(input, 'session_id');
  const invocation = { ...caller, cwd: textAt(input, 'cwd') || caller.cwd };
  const project = session && !caller.env.ROUNDFIX_RUN_ID ? await findProject(invocation) : undefined;
  if (!project) return undefined;
  const { repository, stateDir } = project;
  const file = join(stateDir, 'arm', 'stops', `${digest(`${repository.root} ${session}`)}.json`);
  const mark = (parseFields(readIfExists(file) ?? '') ?? {}) as Mark;
  const config = loadConfig(repository.root, invocation);
  const isStop = input.hook_event_name === 'Stop';
  // The setting counts as it was at the prompt, so the agent cannot turn off its own judging.
  if (!config.hook.judge_on_stop && !(isStop && mark.prompt)) return void rmSync(file, { force: true });
  const head = await resolveCommit(repository.objects, 'HEAD');
  if (!head) return undefined;

  createStateDir(stateDir);
  const now = await commitWorkingTree(repository, head);
  if (!isStop) return void save(file, { prompt: { head, commit: now.id, time: Math.floor(Date.now() / 1000) } });
  const base = await startOfWork(project, head, mark);
  if (now.tree === mark.judged || now.tree === (await treeOf(repository.objects, base))) return undefined;

  const verdict = await judge({ project, config, invocation }, base, now.id);
  save(file, { ...mark, judged: now.tree });
  const outcome = verdict.kind === 'accepted' ? verdict.label : `rejected (${verdict.reason})`;
  const notice = `roundfix: ${outcome}: ${oneLine(verdict.why, 800)}`;
  if (input.stop_hook_active === true || !isForTheAgent(verdict)) return { notice };
  const { Rules } = await import('../../engine/rules.ts');
  const logs = verdict.kind === 'rejected' ? verdict.evidence.map(({ log }) => `\nIts output is in \`${log}\`.\n`) : [];
  const finding = verdict.kind === 'rejected' ? `rejected them (${verdict.reason})` : `has a doubt (${verdict.label})`;
  const sendBack = new Rules(project).render('stop-hook', { finding, why: fence(verdict.why), logs: logs.join('') });
  return { notice, sendBack };
}

/** What the person had edited before the prompt is theirs. So is all that a pull or a switch has brought since. */
async function startOfWork({ repository }: Project, head: string, { prompt }: Mark): Promise<string> {
  if (!prompt || !(await resolveCommit(repository.objects, prompt.commit))) return head;
  if (prompt.head === head) return prompt.commit;
  const text = await gitLog(repository, ['--left-right', '--format=%m %at', `${prompt.head}...${head}`]);
  const isOwn = (row: string): boolean => row.startsWith('>') && Number(row.slice(2)) >= prompt.time;
  return text.split('\n').every(isOwn) ? prompt.commit : head;
}

async function judge(
  { project, config, invocation }: Pick<RunSetup, 'project' | 'config' | 'invocation'>,
  base: string,
  tip: string,
): Promise<Verdict> {
  const { rejudge } = await import('./rejudge.ts');
  const title = "Claude Code's changes";
  const change = { base, tip, title, message: '', acceptTestChanges: false, allowRed: true };
  // The person is at the keyboard, and hears of the verdict there.
  const quiet = { ...config, notify: { ...config.notify, enabled: false } };
  return (await rejudge(project, title, [change], invocation, quiet)).get(tip) as Verdict;
}

/** That the repository has no check is nothing that its agent can mend. */
function isForTheAgent(verdict: Verdict): boolean {
  if (verdict.kind === 'rejected') return verdict.feedback;
  return verdict.label === 'FLAKY' || (verdict.label === 'UNVERIFIED' && !verdict.why.startsWith('there is no check'));
}

function save(file: string, mark: Mark): void {
  writeAtomic(file, JSON.stringify(mark));
  for (const path of listFolder(dirname(file)).map((name) => join(dirname(file), name))) {
    if (Date.now() - (ifExists(() => statSync(path).mtimeMs) ?? 0) > KEPT_MS) rmSync(path, { force: true });
  }
}
