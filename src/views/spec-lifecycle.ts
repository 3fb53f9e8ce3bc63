import { shellQuote } from '../system/text.ts';
import type { ArchiveRequest } from '../workflows/specs/archive/archive.ts';
import type { Move } from '../workflows/specs/archive/move.ts';
import type { SpecAudit } from '../workflows/specs/audit/audit.ts';
import type { NewSpec } from '../workflows/specs/scaffold.ts';
import { saidLines } from './own-words.ts';
import { findingLines } from './spec-check.ts';

export function newSpecView({ slug, files, drafted, said, findings }: NewSpec): string {
  const name = shellQuote(slug);
  const first = drafted ? 'read the draft' : `fill in those files and run \`roundfix spec check ${name}\``;
  const lines = [
    ...files.map((path) => `created ${path}`),
    ...findings.flatMap(findingLines),
    ...(said ? ['The planner said:', ...saidLines(said)] : []),
    `Next: ${first}, then \`roundfix implement --spec ${name}\`.`,
  ];
  return lines.join('\n');
}

export function archiveDocument({ slug, from, to, links, edits }: Move, { undo, dryRun }: ArchiveRequest): object {
  const edited = edits.map(({ path }) => path);
  return { schema: 'roundfix-archive/v1', slug, from, to, undo, dryRun, rewrittenLinks: links, edited };
}

export function archiveView({ slug, to, links }: Move, { undo, dryRun }: ArchiveRequest): string {
  const verb = undo ? 'restore' : 'archive';
  const rewrote = links > 0 ? `; ${dryRun ? 'would rewrite' : 'rewrote'} ${links} relative link(s)` : '';
  return `${dryRun ? `would ${verb}` : `${verb}d`} ${slug} -> ${to}${rewrote}`;
}

export function auditView({ slug, defaultBranch, survivors, undelivered, ok }: SpecAudit): string {
  const lines = [
    `Spec audit ${slug}`,
    ...survivors.flatMap(({ kind, type, name, evidence, reclaim }) => [
      `[${kind}] ${type} ${name}`,
      `  evidence: ${evidence}`,
      ...(reclaim ? [`  reclaim: ${reclaim}`] : []),
    ]),
    ...undelivered.flatMap(({ artifact, heldBy }) => [
      `[undelivered] ${artifact} is not on ${defaultBranch}`,
      `  held by: ${heldBy.join(', ')}`,
    ]),
    ...(ok ? ['No residue or undelivered work.'] : []),
  ];
  return lines.join('\n');
}
