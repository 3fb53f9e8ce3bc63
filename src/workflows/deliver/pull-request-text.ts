import { treeSource } from '../../documents/file-source.ts';
import { blocksOf, parseMarkdown } from '../../documents/markdown.ts';
import { PRD } from '../../documents/spec-standing.ts';
import { listCommits, subjectOf, trailerOf } from '../../git/commits.ts';
import { defuse } from '../../github/defuse.ts';
import { oneLine } from '../../system/text.ts';
import type { BranchedItem, Delivery } from './step.ts';

const MOST_ROWS = 200;

/** The item's own commits, oldest first, each with its label where it has one. */
export async function commitsOf(
  { project }: Delivery,
  { base, head }: BranchedItem,
): Promise<{ id: string; subject: string; label?: string }[]> {
  const commits = await listCommits(project.repository, [`${base}..${head}`, '--first-parent']);
  return commits.map(({ id, message }) => ({
    id,
    subject: subjectOf(message),
    label: trailerOf(message, 'Roundfix-Verdict'),
  }));
}

/** The squash or merge commit carries no verdict trailer: its tree was merged by GitHub, and never judged as such. */
export async function describePullRequest(
  delivery: Delivery,
  item: BranchedItem,
): Promise<{ title: string; body: string; mergeMessage: string }> {
  const commits = await commitsOf(delivery, item);
  const rows = commits
    .slice(0, MOST_ROWS)
    .map(({ id, subject, label }) => `- ${id.slice(0, 7)} ${defuse(subject, 200)} (${label ?? 'no verdict'})`);
  const list = [...rows, ...(commits.length > MOST_ROWS ? [`- and ${commits.length - MOST_ROWS} more`] : [])].join(
    '\n',
  );
  const recheck = `To check these labels yourself: \`roundfix verify ${item.base.slice(0, 12)}..${item.head.slice(0, 12)}\``;
  return {
    title: `feat: ${await titleOf(delivery, item)}`,
    body: `Roundfix implemented the Spec \`${item.slug}\`.\n\n${list}\n\n${recheck}\n`,
    mergeMessage: `${list}\n\nRoundfix-Spec: ${item.slug}\n`,
  };
}

async function titleOf({ project, queue }: Delivery, { slug, folder }: BranchedItem): Promise<string> {
  const path = `${folder}/${PRD}`;
  const prd = await treeSource(project.repository.objects, queue.source).read(path);
  const heading = prd && blocksOf(parseMarkdown(prd.text, path), 'heading').find(({ level }) => level === 1)?.text;
  return oneLine(heading?.replace(/^PRD\W+/, '') || slug, 120).replace(/^\p{Lu}(?=\p{Ll})/u, (first) =>
    first.toLowerCase(),
  );
}
