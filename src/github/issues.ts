import { RoundfixError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { GitHubApi } from './api.ts';

export interface Issue {
  number: number;
  url: string;
  title: string;
  /** Outside text, with LF line ends. */
  body: string;
  isOpen: boolean;
  labels: string[];
}

export interface RestIssue {
  number: number;
  html_url: string;
  title: string;
  body?: string | null;
  state: string;
  labels?: (string | { name?: string })[];
  /** GitHub counts each pull request as an issue too. */
  pull_request?: object;
}

export const READ_ISSUES = 'Issues: read';

/** Reads `42`, `#42`, `owner/name#42` and an issue's URL. */
export function parseIssueReference(text: string): { number: number; repository?: string; host?: string } {
  const typed = text.trim();
  const [, host, inUrl, ofUrl] =
    /^https?:\/\/(?:www\.)?([^/]+)\/([\w.-]+\/[\w.-]+)\/issues\/([1-9]\d{0,9})\/?(?:[?#].*)?$/.exec(typed) ?? [];
  const [, named, plain] = /^(?:([\w.-]+\/[\w.-]+)?#)?([1-9]\d{0,9})$/.exec(typed) ?? [];
  if (ofUrl ?? plain) return { number: Number(ofUrl ?? plain), repository: inUrl ?? named, host };
  throw new RoundfixError('usage', `"${oneLine(text, 200)}" names no issue`, {
    hint: 'Give its number, or a URL such as https://github.com/owner/name/issues/42.',
  });
}

export async function readIssue(api: GitHubApi, number: number): Promise<Issue> {
  const purpose = { to: `read issue #${number} of ${api.repository}`, needs: READ_ISSUES };
  const issue = await api.get<RestIssue>(purpose, `/issues/${number}`);
  if (!issue.pull_request) return toIssue(issue);
  throw new RoundfixError('usage', `#${number} is a pull request, not an issue`, {
    hint: `To answer its review, run \`roundfix watch --pr ${number}\`.`,
  });
}

export function toIssue({ number, html_url: url, title, body, state, labels = [] }: RestIssue): Issue {
  const names = labels.flatMap((label) => (typeof label === 'string' ? label : (label.name ?? [])));
  return { number, url, title, body: (body ?? '').replace(/\r\n?/g, '\n'), isOpen: state === 'open', labels: names };
}
