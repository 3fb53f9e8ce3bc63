// The names of branches and the subjects of commits, as `commit.branch` and `commit.subject` shape them.
import { fillTemplate } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';

/** Commitlint's conventional limit, for the subject and for each line of the body. */
export const LONGEST_LINE = 100;
export const CONVENTIONAL = '{{type}}: {{title}}';

const TYPED = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]*\))?(!?): +(?=\S)/i;
const VERBS: Readonly<Record<string, string>> = { feat: 'implement', fix: 'correct', test: 'cover' };

const KEY = /(?<![A-Za-z\d])[A-Z][A-Z\d]+-\d+(?![A-Za-z\d])/;
// Neither a date nor the 0001 of a numbered Spec.
const LEADING_NUMBER = /(?:^|\/)(?:([a-z][a-z\d]+)[-_])?#?(?!20\d\d-[01]\d(?!\d))([1-9]\d*)(?:[-_/]|$)/i;
// `chore/node-20` names a version, where `ann/shop-12`, `chore/shop-12-tidy` and `chore/issue-12` name a ticket.
const UPGRADE = /^(?:build|chore|ci|deps|release|renovate)\/([a-z][a-z\d]+)[-_]\d+$/i;
const NO_PROJECT = /^(?:issues?|gh|bug|fix|feat)$/i;

/**
 * `SHOP-12` of `feat/SHOP-12-vouchers` or `ann/shop-12-vouchers`, and `#12` of `12-vouchers` or `issue-12`.
 * A key in capitals is certain, and wins in whichever of `names` it stands.
 */
export function ticketIn(...names: (string | undefined)[]): string | undefined {
  const key = names.map((name = '') => KEY.exec(name)?.[0]).find(Boolean);
  const numbered = names.map((name = '') => (isUpgrade(name) ? null : LEADING_NUMBER.exec(name)));
  const [, project, number] = numbered.find(Boolean) ?? [];
  if (key || !number) return key;
  return project && !NO_PROJECT.test(project) ? `${project.toUpperCase()}-${number}` : `#${number}`;
}

function isUpgrade(branch: string): boolean {
  const [, word] = UPGRADE.exec(branch) ?? [];
  return word !== undefined && !NO_PROJECT.test(word);
}

/** A title is prose: `SHOP-12 Add vouchers` starts with a ticket, and `Return 404` or `Read UTF-8` has none. */
export function ticketOfTitle(title: string): string | undefined {
  const found = KEY.exec(title);
  return found && /^\W*$/.test(title.slice(0, found.index)) ? found[0] : undefined;
}

export function branchName(template: string, work: { slug: string; type?: string; ticket?: string }): string {
  const { slug, type = 'feat' } = work;
  const ticket = template.includes('{{ticket}}') ? work.ticket?.replace('#', '') : undefined;
  const rest = ticket ? slug.replace(new RegExp(`^${ticket}[-_]+(?=.)`, 'i'), '') : slug;
  return fill(template, { type, slug: rest.replaceAll('/', '-'), ticket: ticket ?? '' })
    .split('/')
    .map((part) => part.replace(/[^\p{L}\p{N}_.-]+|\.{2,}|\.lock$|\.$|^\./gu, '-'))
    .filter(Boolean)
    .join('/');
}

/** `written` is a workflow's own subject, such as `feat: Add search`. With no template, one of no type stays as it is. */
export function subjectFor(
  written: string,
  template: string | undefined,
  ticket: string | undefined,
  limit = Infinity,
): string {
  let [type, title] = ['', oneLine(written, 1000)];
  // A title may bring a type of its own, which is the better informed.
  for (let found = TYPED.exec(title); found; found = TYPED.exec(title)) {
    type = `${found[1]?.toLowerCase()}${found[2] ?? ''}${found[3]}`;
    title = title.slice(found[0].length);
  }
  if (!type && template === undefined) return shorten(title, limit);
  type ||= 'feat';
  const shape = template ?? CONVENTIONAL;
  // A template that places the ticket does not get it a second time from the title.
  if (ticket && shape.includes('{{ticket}}') && ticketOfTitle(title) === ticket)
    title = title.slice(title.indexOf(ticket) + ticket.length).replace(/^[\])\s:-]+/, '');
  title = title.replace(/[\s.。…]+$/, '') || 'update';
  const values = { type, ticket: ticket ?? '' };
  // It is the title that gives way, since the ticket may stand after it.
  const room = Math.max(limit - fill(shape, { ...values, title: '' }).length, 10);
  return fill(shape, { ...values, title: shorten(shape.includes('{{type}}') ? startLow(title, type) : title, room) });
}

/** `subject` cut at a word so that it fits, with no mark at its end that would read as a full stop. */
export function shorten(subject: string, limit: number): string {
  if (subject.length <= limit) return subject;
  const space = subject.lastIndexOf(' ', limit);
  const cut = space > limit / 2 ? subject.slice(0, space) : subject.slice(0, limit).replace(/\p{Surrogate}$/u, '');
  return cut.replace(/(?:[\s.,;:([-]|\s(?:an?|and|at|by|for|from|in|of|on|or|the|to|with))+$/, '');
}

/** A conventional subject may not start with a capital. A name such as API keeps its own, behind a verb. */
function startLow(title: string, type: string): string {
  if (!/^\p{Lu}/u.test(title)) return title;
  const isName = /^\S+?(?:[\p{Lu}\p{N}_]|[./]\w)/u.test(title.split(/[\s-]/)[0] ?? '');
  if (isName) return `${VERBS[type.replace(/\W.*/, '')] ?? 'update'} ${title}`;
  return title.replace(/^./u, (first) => first.toLowerCase());
}

/** Where there is no ticket, the brackets and the separator around its place go too. */
function fill(template: string, values: Record<string, string>): string {
  if (values.ticket) return fillTemplate(template, values);
  const without = template.replace(/[[(]\{\{ticket\}\}[\])]|\{\{ticket\}\}[-_:]?/g, '');
  return fillTemplate(without.replace(/ {2,}/g, ' ').replace(/^[\s:_-]+|[\s:_-]+$/g, ''), values);
}
