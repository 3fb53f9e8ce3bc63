import { parseFrontmatter, withFields } from '../../../documents/frontmatter.ts';

/** What the PRD of an archived Spec says of its QA. They are written in this order. */
export interface QaStamps {
  unproven?: string[];
  qa_override?: true;
  qa_override_approval?: string;
  qa_override_reason?: string;
  qa_override_qa_outcome?: string;
  qa_override_qa_task_status?: string;
  qa_override_revision?: string;
}

const NO_QA_STAMPS: Record<keyof QaStamps, undefined> = {
  unproven: undefined,
  qa_override: undefined,
  qa_override_approval: undefined,
  qa_override_reason: undefined,
  qa_override_qa_outcome: undefined,
  qa_override_qa_task_status: undefined,
  qa_override_revision: undefined,
};

/** A Spec with no PRD gets one only where there is something about its QA to keep. */
export function stamped(
  prd: string | undefined,
  file: string,
  { slug, date, qa }: { slug: string; date: string; qa: QaStamps },
): string | undefined {
  if (prd === undefined && Object.keys(qa).length === 0) return undefined;
  return withFields(prd ?? '', { status: 'archived', archived: date, source_slug: slug, ...qa }, file);
}

export function unstamped(prd: string | undefined, file: string): string | undefined {
  if (prd === undefined || parseFrontmatter(prd, file).fields.archived === undefined) return prd;
  const cleared = { status: 'active', archived: undefined, source_slug: undefined, ...NO_QA_STAMPS };
  const text = withFields(prd, cleared, file);
  return text === '---\nstatus: active\n---\n' ? undefined : text;
}
