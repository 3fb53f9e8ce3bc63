import type { Evidence } from '../gate/verdict.ts';
import type { Message } from '../journal/inbox.ts';
import { fence } from '../system/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { handOutLog } from './handouts.ts';
import { recallWords, tellMessages } from './messages.ts';
import type { TurnRequest } from './next-turn.ts';
import type { Rules } from './rules.ts';
import type { WorkItem } from './work-item.ts';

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
  rules: Rules;
}

/** The item's own prompt, followed by what has happened since. An agent that remembers is sent only the latter. */
export async function composePrompt(briefing: Briefing): Promise<{ prompt: string; recap?: string }> {
  const { item, request, base, conflicts, hasEdits, messages, workspace, rules } = briefing;
  const withWayOut = (text: string): string =>
    text.includes('BLOCKED:') ? `${text.trimEnd()}\n` : `${text.trimEnd()}\n\n${rules.render('way-out')}\n`;

  const news: string[] = [];
  if (request.feedback) {
    const evidence = request.feedback.evidence.map((entry, index) =>
      describe(entry, workspace, `check-${index + 1}.log`),
    );
    const values = { why: fence(request.feedback.why), evidence: evidence.join('\n\n') };
    news.push(rules.render(request.purpose === 'feedback' ? 'feedback' : 'earlier-failure', values));
  }
  if (conflicts.length > 0) news.push(rules.render('conflict', { paths: fence(conflicts.join('\n')) }));
  if (request.interrupted && hasEdits) news.push(rules.render('interrupted'));
  const isRetry = request.purpose === 'work' && request.feedback !== undefined;
  if (isRetry && !messages.unread.some(({ asked }) => asked)) news.push(...recallWords(rules, request.from?.answer));
  news.push(...tellMessages(rules, messages.unread));

  const brief = withWayOut([(await item.prompt(base)).trimEnd(), ...tellMessages(rules, messages.read)].join('\n\n'));
  if (news.length === 0) return { prompt: brief };
  const prompt = withWayOut(news.join('\n\n'));
  return { recap: brief, prompt: item.rewordFeedback?.(prompt) ?? prompt };
}

/** Names the log and never quotes it: the agent reads as much of it as it needs. */
function describe({ command, exitCode, log }: Evidence, workspace: Workspace, name: string): string {
  const copy = handOutLog(workspace, log, name);
  const output = !copy
    ? 'Its output is no longer kept.'
    : copy.size > 0
      ? `Its output is in \`${copy.path}\`.`
      : `It printed nothing, so \`${copy.path}\` is empty.${redirection(command)}`;
  return `This exited with code ${exitCode}:\n${fence(command, 'sh')}\n${output}`;
}

function redirection(command: string): string {
  const target = />\s?([^\s&|;>]+)/.exec(command)?.[1];
  return target
    ? ` The command sends its output to \`${target}\`; run that part without the redirection to see it.`
    : '';
}
