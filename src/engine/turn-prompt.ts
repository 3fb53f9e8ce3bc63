import type { Evidence } from '../gate/verdict.ts';
import type { Message } from '../journal/inbox.ts';
import { fence, oneLine } from '../system/text.ts';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { handOutLog } from './handouts.ts';
import { recallWords, tellMessages } from './messages.ts';
import type { TurnRequest } from './next-turn.ts';
import type { Run } from './run.ts';
import type { WorkItem } from './work-item.ts';

const MOST_NAMES = 20;

export interface Briefing {
  item: WorkItem;
  request: TurnRequest;
  base: string;
  /** Files in the workspace that hold conflict markers. */
  conflicts: readonly string[];
  /** Whether the workspace holds earlier work. */
  hasEdits: boolean;
  /** A person's messages: those for this turn, and those that earlier turns were given. */
  messages: { unread: readonly Message[]; read: readonly Message[] };
  workspace: Workspace;
}

/** The item's own prompt, followed by what has happened since. An agent that remembers is sent only the latter. */
export async function composePrompt(run: Run, briefing: Briefing): Promise<{ prompt: string; recap?: string }> {
  const { item, request, base, conflicts, hasEdits, messages, workspace } = briefing;
  const { rules } = run;
  const withWayOut = (text: string): string =>
    text.includes('BLOCKED:') ? `${text.trimEnd()}\n` : `${text.trimEnd()}\n\n${rules.render('way-out')}\n`;

  const news: string[] = [];
  // An agent that took the honest way out is not told that it failed.
  if (request.feedback?.why.startsWith('BLOCKED:')) news.push(rules.render('earlier-question'));
  else if (request.feedback) {
    const evidence = await Promise.all(
      request.feedback.evidence.map((entry, index) => describe(entry, workspace, `check-${index + 1}.log`)),
    );
    const values = { why: fence(request.feedback.why), evidence: evidence.join('\n\n') };
    news.push(rules.render(request.purpose === 'feedback' ? 'feedback' : 'earlier-failure', values));
  }
  if (conflicts.length > 0) news.push(rules.render('conflict', { paths: fence(conflicts.join('\n')) }));
  if (request.outdated && hasEdits) news.push(rules.render('text-changed'));
  if (request.interrupted && hasEdits) news.push(rules.render('interrupted'));
  const isRetry = request.purpose === 'work' && request.feedback !== undefined;
  if (isRetry && !messages.unread.some(({ asked }) => asked)) news.push(...recallWords(rules, request.from?.answer));
  news.push(...tellMessages(rules, messages.unread));

  const own = (await item.prompt(base)).trimEnd();
  const brief = withWayOut(
    [own, ...(await tellChecks(run, item, base, own)), ...tellMessages(rules, messages.read)].join('\n\n'),
  );
  if (news.length === 0) return { prompt: brief };
  const prompt = withWayOut(news.join('\n\n'));
  return { recap: brief, prompt: item.rewordFeedback?.(prompt) ?? prompt };
}

/** What the work is judged by, where the item's `own` prompt leaves it out, and what of that fails before the work. */
async function tellChecks({ rules, gate, landing }: Run, item: WorkItem, base: string, own: string): Promise<string[]> {
  const { repository: command, allowRed } = item.checks;
  const conduct = item.role === 'plan' || item.role === 'qa' ? [] : [rules.render('no-silencing')];
  if (command === undefined) return conduct;
  const isNamed = own.includes(`\n${command}\n\`\`\``);
  const named = isNamed ? [] : [rules.render('repository-check', { command: fence(command, 'sh') })];
  // In these a red check is the very subject of the prompt.
  const knows = ['repair', 'red', 'green'].includes(item.role);
  const before = knows
    ? undefined
    : ((await gate.recall(base, command)) ?? (allowRed ? await gate.recall(landing.base, command) : undefined));
  if (!allowRed && before?.kind !== 'red') return [...named, ...conduct];
  const tests = nameFailures(before?.testReport);
  return [...named, rules.render(allowRed ? 'already-red' : 'red-to-mend', { tests }), ...conduct];
}

function nameFailures(report: TestReport | undefined): string {
  const names = [...new Set(report?.names.failed)].map((name) => oneLine(name, 200));
  if (names.length === 0) return '';
  const rest = names.length > MOST_NAMES ? [`and ${names.length - MOST_NAMES} more`] : [];
  return `These tests fail:\n${fence([...names.slice(0, MOST_NAMES), ...rest].join('\n'))}`;
}

/** Names the log and its failing tests, and quotes no more: the agent reads as much of it as it needs. */
async function describe({ command, exitCode, log }: Evidence, workspace: Workspace, name: string): Promise<string> {
  const copy = handOutLog(workspace, log, name);
  const output = !copy
    ? 'Its output is no longer kept.'
    : copy.size > 0
      ? `Its output is in \`${copy.path}\`.`
      : `It printed nothing, so \`${copy.path}\` is empty.${redirection(command)}`;
  const { testReportOf } = await import('../gate/test-report.ts');
  const tests = copy ? nameFailures(testReportOf({ command, exitCode, log, timedOut: false })) : '';
  return `This exited with code ${exitCode}:\n${fence(command, 'sh')}\n${output} ${tests}`.trimEnd();
}

function redirection(command: string): string {
  const target = />\s?([^\s&|;>]+)/.exec(command)?.[1];
  return target
    ? ` The command sends its output to \`${target}\`; run that part without the redirection to see it.`
    : '';
}
