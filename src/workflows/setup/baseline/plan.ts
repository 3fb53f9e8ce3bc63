import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openProject } from '../../../engine/project.ts';
import { readTextFile } from '../../../system/decode-text.ts';
import { sha256 } from '../../../system/digest.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { isInside } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { withBlock } from './blocks.ts';
import { type Decisions, fillDecisions, parseDecisions, settleDecisions } from './decisions.ts';
import { MANIFEST, manifestText, readManifest } from './manifest.ts';
import { DEFAULT_PROFILE, loadProfile } from './profile.ts';

export const PLAN_SCHEMA = 'roundfix/baseline-plan/v1';

interface BaselineRequest {
  profile?: string;
  /** Each is `name=value`. */
  decisions?: string[];
}

/** A file's whole text before and after; null where it does not exist. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

export interface BaselinePlan {
  schema: typeof PLAN_SCHEMA;
  profile: string;
  /** Those that a person made. */
  decisions: Decisions;
  changes: FileChange[];
  planDigest: string;
}

export async function planBaseline(invocation: Invocation, request: BaselineRequest): Promise<BaselinePlan> {
  const { root } = (await openProject(invocation)).repository;
  const manifest = readManifest(root);
  const profile = loadProfile(root, request.profile ?? manifest.baseline?.profile ?? DEFAULT_PROFILE);
  const earlier = Object.entries(manifest.baseline?.decisions ?? {}).filter(([name]) =>
    profile.decisions.includes(name),
  );
  const decisions = { ...Object.fromEntries(earlier), ...parseDecisions(request.decisions ?? [], profile) };
  const values = await settleDecisions(root, invocation, profile, decisions);

  const files = Object.keys(profile.templates);
  const blocks = [...new Set([...files, ...(manifest.baseline?.files ?? [])])].map((path) => {
    const template = profile.templates[path];
    return changeOf(root, path, (text) => withBlock(text, template && fillDecisions(template, values), path));
  });
  const record = changeOf(root, MANIFEST, (text) =>
    manifestText(text, manifest, { profile: profile.id, decisions, files }),
  );
  const changes = [...blocks, record].filter(({ before, after }) => (before ?? '') !== (after ?? ''));
  const content = { profile: profile.id, decisions, changes };
  return { schema: PLAN_SCHEMA, ...content, planDigest: digestOf(content) };
}

export function digestOf({ profile, decisions, changes }: Omit<BaselinePlan, 'schema' | 'planDigest'>): string {
  return `sha256:${sha256(JSON.stringify([profile, decisions, changes]))}`;
}

export function currentText(root: string, path: string): string | null {
  let existing = join(root, path);
  while (!existsSync(existing)) existing = dirname(existing);
  if (isInside(root, realpathSync(existing))) return readTextFile(join(root, path), path)?.text ?? null;
  throw new RoundfixError('preflight', 'a link leads this path out of the repository', {
    file: path,
    hint: 'Replace the link, then run `roundfix baseline` again.',
  });
}

function changeOf(root: string, path: string, edit: (text: string) => string): FileChange {
  const before = currentText(root, path);
  return { path, before, after: edit(before ?? '') || null };
}
