import { blocksOf } from '../markdown.ts';
import { readBlocks } from '../markdown-blocks.ts';
import type { ListItem, TaskList } from './task-list.ts';
import { isPersonLabel } from './wording.ts';

/** A GitHub issue, with the links that GitHub keeps beside its text. */
interface LinkedIssue {
  number: number;
  title: string;
  body: string;
  isOpen: boolean;
  /** Why it was closed. */
  reason?: string;
  labels: string[];
  /** The open issues that block it, as `#7` or `owner/name#7`. */
  blockedBy: string[];
  subIssues: string[];
}

const DEPENDS = /\b(?:depends on|blocked by|requires)\W{0,4}?((?:(?:[\s,&]|and|[-*] )*#\d+)+)/gi;

/** Issues in the order of their numbers, each after those that it says it depends on. */
export function listOfIssues(title: string, issues: readonly LinkedIssue[]): TaskList {
  const parents = new Map(issues.flatMap((issue) => partsOf(issue).map((part) => [part, `#${issue.number}`])));
  const items = issues
    .toSorted((a, b) => a.number - b.number)
    .map(({ number, title, body, isOpen, reason, labels, blockedBy }): ListItem => {
      const stated = [...body.matchAll(DEPENDS)].flatMap(([, listed = '']) => listed.match(/#\d+/g) ?? []);
      return {
        id: `#${number}`,
        text: title.replace(/\s+/g, ' ').trim(),
        done: !isOpen,
        // A comment does not show on GitHub, so whoever labelled the issue has not read it.
        details: body.replace(/<!--[\s\S]*?(?:-->|$)/g, '').trim(),
        needs: [...blockedBy, ...stated].filter((need) => need !== `#${number}`),
        parent: parents.get(`#${number}`),
        forPerson: labels.some(isPersonLabel),
        skip: !isOpen && reason && reason !== 'completed' ? `it was closed as ${reason.replace('_', ' ')}` : undefined,
      };
    });
  return { format: 'github', title, overview: '', order: 'declared', items, leftOut: [] };
}

/** Its sub-issues, and those that it tracks as `- [ ] #7`. */
function partsOf({ number, body, subIssues }: LinkedIssue): string[] {
  const boxes = blocksOf(readBlocks(body, `#${number}`), 'item').filter(({ checked }) => checked !== undefined);
  return [...subIssues, ...boxes.flatMap(({ text }) => /^#\d+/.exec(text) ?? [])];
}
