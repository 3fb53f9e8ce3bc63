import { withoutForgeCommands } from '../../agents/own-words.ts';
import { PROJECT_CONFIG } from '../../config/load.ts';
import { titleOf } from '../../documents/request-title.ts';
import { recallWords } from '../../engine/messages.ts';
import type { Run } from '../../engine/run.ts';
import type { CommitMessage, WorkItem } from '../../engine/work-item.ts';
import type { Job } from '../../journal/job-events.ts';
import { digest } from '../../system/digest.ts';
import { fence, stripControls } from '../../system/text.ts';
import { type FixRules, listChecks } from './fix-item.ts';

/** It is how a rerun knows that the branch already holds a request. */
export const REQUEST_TRAILER = 'Roundfix-Request';
const LONGEST_BODY = 4000;

/** One change that a person has asked for, with no Spec. */
export interface Request extends Pick<Job, 'issue' | 'verify'> {
  text: string;
  title: string;
  /** What this one follows, where it is a further change: the earlier requests, and the agent's last words. */
  after?: { requests: readonly string[]; said?: string };
}

export const plainRequest = (text: string): Request => ({ text, title: titleOf(text) });

export function requestId({ text, after }: Request): string {
  return digest([...(after?.requests ?? []), text].join('\0'));
}

export const requestKey = (request: Request): string => `implement-${requestId(request).slice(0, 7)}`;

export const isRequestKey = (key: string): boolean => /^implement-[0-9a-f]{7}$/.test(key);

export function slugOf(title: string): string | undefined {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu);
  return words
    ?.slice(0, 5)
    .join('-')
    .replace(/(?:-(?:an?|and|as|for|in|of|on|so|the|to|with))+$/, '');
}

/** The work of `do`, and the step that `cycle` puts before its first review. */
export function requestItem(run: Run, request: Request, rules: FixRules): WorkItem {
  const { text, title, issue, verify, after } = request;
  // The job's own check passes by the time of a further change, and must go on passing.
  const checks = verify && !after ? { ...rules.checks, own: { commands: [verify] }, others: [] } : rules.checks;
  const isOutsideText = issue !== undefined && !after;
  return {
    id: 'round-0',
    key: requestKey(request),
    name: after ? `change-${after.requests.length}` : 'implementation',
    title,
    kind: 'task',
    role: 'implement',
    category: 'general',
    describes: text,
    prompt() {
      const asked = isOutsideText
        ? run.rules.render('issue-request', { reference: issue.reference, text: fence(text, 'markdown') })
        : fence(text);
      const earlier = after && run.rules.render('follow-up', { earlier: fence(after.requests.join('\n\nThen: ')) });
      const brief = run.rules.render('cycle-implement', { request: asked, checks: listChecks(rules) });
      return [brief, earlier ?? [], recallWords(run.rules, after?.said)].flat().join('\n\n');
    },
    checks,
    policy: { tampering: 'standard', permitted: rules.acceptTestChanges || undefined },
    mayChange: (path) => path === PROJECT_CONFIG && !isOutsideText && text.includes(PROJECT_CONFIG),
    commit: ({ proposal }) => commitMessage(request, isOutsideText, proposal.agent),
  };
}

/** An issue's text stays out of the commit, where a forge would obey it. */
function commitMessage(request: Request, isOutsideText: boolean, agent: string | undefined): CommitMessage {
  const { text, title, issue } = request;
  const fix = /^fix(?:es)?\s+(?=\S+\s+\S)/i.exec(title)?.[0];
  const type = fix || issue?.isBug ? 'fix' : 'feat';
  const rest = title.slice(fix?.length);
  const written = stripControls(text.length > LONGEST_BODY ? `${text.slice(0, LONGEST_BODY)}…` : text);
  return {
    subject: `${type}: ${isOutsideText ? withoutForgeCommands(rest) : rest}`,
    body: isOutsideText || title === text.replace(/\.$/, '') ? undefined : written.replace(/^(?=Roundfix-\w+:)/gm, ' '),
    trailers: {
      ...(issue && { Refs: issue.reference }),
      ...(agent && { 'Roundfix-Agent': agent }),
      [REQUEST_TRAILER]: requestId(request),
    },
  };
}
