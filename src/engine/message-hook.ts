// Roundfix writes the commit messages, so it is Roundfix that must satisfy a `commit-msg` hook, and never an agent.
import { join } from 'node:path';
import { refusalOfMessage } from '../git/hooks.ts';
import { RoundfixError } from '../system/errors.ts';
import { isExecutable } from '../system/programs.ts';
import { oneLine } from '../system/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { commitRules, ticketOf } from './commit-rules.ts';
import { CONVENTIONAL, shorten, subjectFor } from './naming.ts';
import type { Run } from './run.ts';

const PLAINEST = 'feat: apply the proposed change';
/** The shapes that teams commonly ask for. */
const SUGGESTIONS = [
  CONVENTIONAL,
  '{{type}}({{ticket}}): {{title}}',
  '{{type}}: {{title}} ({{ticket}})',
  '{{ticket}} {{title}}',
  '{{ticket}}: {{title}}',
  '[{{ticket}}] {{title}}',
  '{{ticket}} {{type}}: {{title}}',
  '{{title}}',
];

const trials = new WeakMap<Run, Promise<void>>();

/** Refuses, before any agent is paid, a Run whose commits the hook would not take. It is tried once. */
export function tryMessageHook(run: Run, base: string): Promise<void> {
  const trial = trials.get(run) ?? tryOn(run, base);
  trials.set(run, trial);
  return trial;
}

async function tryOn(run: Run, base: string): Promise<void> {
  const { hooks } = await commitRules(run.project.repository);
  if (!hooks || !isExecutable(join(hooks, 'commit-msg'))) return;
  const workspace = await run.workspaces.lease('check');
  try {
    await workspace.checkout({ base, branch: run.setup.branch });
    const subject = subjectFor(PLAINEST, run.config.commit.subject, await ticketOf(run));
    await acceptedMessage(run, workspace, `${subject}\n\nRoundfix-Verdict: GREEN\n`);
  } finally {
    workspace.release();
  }
}

/** `message`, or else the nearest to it that the hook takes. It throws where there is none. */
export async function acceptedMessage(run: Run, workspace: Workspace, message: string): Promise<string> {
  const { hooks = '' } = await commitRules(run.project.repository);
  const limits = { timeoutMs: run.config.verification.timeout, signal: run.signal };
  const refusalOf = (tried: string): Promise<string | undefined> =>
    refusalOfMessage({ workspace, hooks, message: tried, ...limits });
  const refusal = await refusalOf(message);
  if (refusal === undefined) return message;

  const ticket = await ticketOf(run);
  const template = run.config.commit.subject;
  const [subject = '', ...rest] = message.trimEnd().split('\n\n');
  const trailers = rest.slice(-1);
  const typed = template === undefined ? subjectFor(subject, CONVENTIONAL, ticket) : subject;
  const subjects = [typed, shorten(typed, 72), shorten(typed, 50), subjectFor(PLAINEST, template, ticket)];
  const plainer = subjects
    .flatMap((line) => [
      [line, ...rest],
      [line, ...trailers],
    ])
    .map((parts) => `${parts.join('\n\n')}\n`);
  for (const tried of new Set(plainer)) if (tried !== message && (await refusalOf(tried)) === undefined) return tried;

  let hint = `Set commit.subject in .roundfixrc.yml to a template that it takes${ticket ? '' : '; {{ticket}} needs a branch such as SHOP-12-search'}.`;
  for (const suggestion of SUGGESTIONS.filter((shape) => ticket || !shape.includes('{{ticket}}'))) {
    if ((await refusalOf(`${[subjectFor(PLAINEST, suggestion, ticket), ...trailers].join('\n\n')}\n`)) !== undefined)
      continue;
    hint = `It takes this, in .roundfixrc.yml: commit: { subject: "${suggestion}" }`;
    break;
  }
  const said = oneLine(refusal.slice(-400)) || 'it printed nothing';
  throw new RoundfixError('preflight', `the commit-msg hook refuses the subject "${subject}": ${said}`, { hint });
}
