import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentChoice } from '../../agents/profiles.ts';
import type { Project } from '../../engine/project.ts';
import { Inbox } from '../../journal/inbox.ts';
import type { Job } from '../../journal/job-events.ts';
import { isSpecScope, workId } from '../../journal/work-id.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { hasFinished, type StatusItem } from './item.ts';
import { type Rerun, rerunOf } from './rerun.ts';
import { ONLY_REPORT } from './run-items.ts';
import { pickItem, readStatus } from './status.ts';

/**
 * What is left to do once a person's words are safe. `agent` is the one that they reply to, and `redo` the last Run of
 * a job whose work must be carried over to a branch that has moved.
 */
type NextStep =
  | { kind: 'delivered'; item: StatusItem }
  | { kind: 'job'; job: Job; checkout: string; agent?: AgentChoice; redo?: string }
  | { kind: 'rerun'; rerun: Rerun; agent?: AgentChoice };

const POLL_MS = 300;
/** Between two pieces of its work, a running item takes no message for a moment. That is not worth a word. */
const QUIET_POLLS = 10;
const STATUS = '`roundfix status` shows what is waiting.';

/**
 * Gets `text` to the agent of one item; without it, the item is only taken up again. Where a Run that is still going
 * can no longer take it, `onWait` is called with that Run, and its end is waited for.
 */
export async function answer(
  project: Project,
  { name, text, onWait }: { name: string; text?: string; onWait(runId: string): void },
  invocation: Invocation,
): Promise<NextStep> {
  let item = pickItem(await readStatus(project, invocation), name);
  refuseWithoutText(item, text);
  for (let polls = 0; ; polls++) {
    const run = item.runs.at(-1);
    if (!run || run.ended) return takeUp(project, item, text);
    if (item.state === 'running' && text !== undefined) {
      if (inboxesOf(project, item).some((inbox) => inbox.post({ text }))) return { kind: 'delivered', item };
      if (item.work.length === 0 && (isSpecScope(run.scope) || ONLY_REPORT.includes(run.kind))) throw hasNoAgent(item);
    }
    if (polls === (item.state === 'running' ? QUIET_POLLS : 0)) onWait(run.id);
    await sleep(POLL_MS, undefined, { signal: invocation.signal });
    const { id } = item;
    const now = (await readStatus(project, invocation)).find((each) => each.id === id);
    if (now) item = now;
    else throw new RoundfixError('failed', `${id} was finished before your message reached it`, { hint: STATUS });
  }
}

function refuseWithoutText(item: StatusItem, text: string | undefined): void {
  const { id, state } = item;
  if (text !== undefined || item.conflicts || !(state === 'question' || state === 'running' || hasFinished(item)))
    return;
  const missing = state === 'question' ? 'your answer' : state === 'running' ? 'your message' : 'the change';
  throw new RoundfixError('usage', `${missing} is missing`, { hint: `roundfix answer ${id} "<${missing}>"` });
}

async function takeUp(project: Project, item: StatusItem, text: string | undefined): Promise<NextStep> {
  const agent = text === undefined ? undefined : item.work.at(-1)?.agent;
  const { job, checkout = '' } = item.runs.findLast((run) => run.job) ?? {};
  const isFinished = hasFinished(item);
  if (job && item.conflicts && text === undefined)
    return { kind: 'job', job, checkout, agent: item.work.at(-1)?.agent, redo: item.stamp };
  if (job && isFinished && text !== undefined)
    return {
      kind: 'job',
      job: { ...job, followUps: [...job.followUps, text], lastWords: item.work.at(-1)?.said },
      checkout,
      agent,
    };
  if (isFinished && !item.delivery) {
    throw new RoundfixError('preflight', `${item.id} is finished, and only a \`do\` job takes a further change`, {
      hint: `Take it in with \`${item.next}\`, then ask with \`roundfix do "<the change>"\`.`,
    });
  }
  const step: NextStep = job
    ? { kind: 'job', job, checkout, agent }
    : { kind: 'rerun', rerun: await rerunOf(project, item), agent };
  if (text === undefined) return step;
  if (!job && item.work.length === 0) throw hasNoAgent(item);
  inboxesOf(project, item).forEach((inbox, index) => {
    // The same answer is typed again after a Run that was refused.
    if (!inbox.unread().some((message) => message.text === text)) inbox.leave({ text, asked: item.work[index]?.said });
  });
  return step;
}

function inboxesOf({ stateDir }: Project, { runs, work }: StatusItem): Inbox[] {
  const scope = runs.at(-1)?.scope ?? '';
  const ids = work.length > 0 ? work.map(({ key }) => workId(scope, key)) : [workId(scope)];
  return [...new Set(ids)].map((id) => new Inbox(stateDir, id));
}

function hasNoAgent({ id, state, next }: StatusItem): RoundfixError {
  const hint =
    state === 'running' ? `Watch it with \`${next}\`.` : `Try it again as it was: \`roundfix answer ${id}\`.`;
  return new RoundfixError('preflight', `${id} has no agent at work that a message could go to`, { hint });
}
