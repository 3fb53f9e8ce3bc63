import { resolve } from 'node:path';
import { titleOf } from '../../documents/request-title.ts';
import type { Project } from '../../engine/project.ts';
import type { Job } from '../../journal/job-events.ts';
import { readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine } from '../../system/text.ts';
import type { Request } from '../review/request-item.ts';

/** Where the request is: exactly one of these. */
export interface RequestSource {
  text?: string;
  from?: string;
  issue?: string;
}

type Asked = Pick<Job, 'request' | 'title' | 'issue'>;

const USAGE = 'roundfix do "<request>", or --from <file>, or --issue <number>';

export async function readRequest(project: Project, source: RequestSource, invocation: Invocation): Promise<Asked> {
  const { text, from, issue } = source;
  const given = [text, from, issue].filter((value) => value !== undefined).length;
  if (given !== 1) {
    throw new RoundfixError('usage', given === 0 ? 'no request was given' : 'give the request in one way only', {
      hint: USAGE,
    });
  }
  if (issue !== undefined) return fromIssue(project, issue, invocation);
  const written = from === undefined ? text : readTextFile(resolve(invocation.cwd, from), from)?.text;
  if (written === undefined) throw new RoundfixError('usage', 'there is no such file', { file: from, hint: USAGE });
  const request = written.replace(/\r\n?/g, '\n').trim();
  if (request === '') throw new RoundfixError('usage', 'the request is empty', { file: from, hint: USAGE });
  return { request, title: titleOf(request) };
}

async function fromIssue({ repository }: Project, typed: string, invocation: Invocation): Promise<Asked> {
  const { parseIssueReference, readIssue } = await import('../../github/issues.ts');
  const { connectGitHub } = await import('../../github/connect.ts');
  const { number, repository: named, host } = parseIssueReference(typed);
  const { api } = await connectGitHub(repository, invocation);
  if (host && host !== api.location.host && !invocation.env.GITHUB_API_URL) {
    throw new RoundfixError('usage', `that issue is on ${host}, and this repository is on ${api.location.host}`, {
      hint: 'Save its text to a file, and pass --from <file>.',
    });
  }
  const elsewhere = named?.toLowerCase() === api.repository.toLowerCase() ? undefined : named;
  const { title, body, url, isOpen, labels } = await readIssue(elsewhere ? api.forRepository(elsewhere) : api, number);
  const reference = `${elsewhere ?? ''}#${number}`;
  if (!isOpen) invocation.note(`Issue ${reference} is closed.`);
  const tag = /^\s*(?:\[(?:bug|feature)[^\]]*\]:?|(?:bug|feature(?: request)?):)\s*/i.exec(title)?.[0] ?? '';
  return {
    // A comment is not shown on GitHub, so the person who chose the issue has not read it.
    request: `# ${oneLine(title)}\n\n${body.replace(/<!--[\s\S]*?(?:-->|$)/g, '')}`.trim(),
    title: titleOf(title.slice(tag.length) || title),
    issue: { reference, url, isBug: [tag, ...labels].some((label) => /\bbug\b/i.test(label)) },
  };
}

export const wholeRequest = ({ request, followUps }: Job): string => [request, ...followUps].join('\n\nThen: ');

/** The one request of a job that may still be undone: a further change is only taken once all before it have landed. */
export function newestRequest({ request, title, followUps, lastWords, issue, verify }: Job): Request {
  const text = followUps.at(-1);
  if (text === undefined) return { text: request, title, issue, verify };
  const own = titleOf(text);
  // "Do that too" is a reply, and no subject for a commit.
  const isReply = /^(?:do|go|yes|ok)\b/i.test(own) || (own.length < 12 && !own.includes(' '));
  const after = { requests: [request, ...followUps.slice(0, -1)], said: lastWords };
  return { text, title: isReply ? `Follow up on "${title}"` : own, issue, verify, after };
}
