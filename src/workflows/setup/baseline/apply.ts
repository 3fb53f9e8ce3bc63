import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { openProject } from '../../../engine/project.ts';
import { encodeText, readTextFile } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { writeAll } from '../../../system/write-all.ts';
import { MANIFEST } from './manifest.ts';
import { type BaselinePlan, currentText, digestOf, PLAN_SCHEMA, planBaseline } from './plan.ts';
import { isManagedPath } from './profile.ts';

export interface BaselineResult {
  schema: 'roundfix/baseline-result/v1';
  state: 'applied' | 'current';
  planDigest: string;
  files: string[];
}

const text = v.nullable(v.string());
const managed = v.pipe(
  v.string(),
  v.check((path) => path === MANIFEST || isManagedPath(path)),
);
const planSchema = v.object({
  schema: v.literal(PLAN_SCHEMA),
  profile: v.string(),
  decisions: v.record(v.string(), v.string()),
  changes: v.array(v.object({ path: managed, before: text, after: text })),
  planDigest: v.string(),
});

export function readPlan(cwd: string, file: string): BaselinePlan {
  const written = readTextFile(resolve(cwd, file), file)?.text;
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), planSchema), written);
  if (success && digestOf(output) === output.planDigest) return output;
  const problem =
    written === undefined ? 'no such file' : success ? 'this plan was edited' : 'this is not a baseline plan';
  throw new RoundfixError('preflight', problem, {
    file,
    hint: 'Make one with `roundfix baseline plan --json > <file>`.',
  });
}

/** Writes the plan's files, all or none, if it is still the plan that would be made now. */
export async function applyBaseline(
  invocation: Invocation,
  plan: BaselinePlan,
  confirmed: string,
): Promise<BaselineResult> {
  const { planDigest, profile, changes } = plan;
  if (confirmed !== planDigest && `sha256:${confirmed}` !== planDigest) {
    throw new RoundfixError('needs-person', "that digest is not this plan's, so nothing was changed", {
      hint: 'Read the plan with `roundfix baseline plan`, and pass its digest as --confirm-plan.',
    });
  }
  const { root } = (await openProject(invocation)).repository;
  const result = { schema: 'roundfix/baseline-result/v1', planDigest } as const;
  const decisions = Object.entries(plan.decisions).map((pair) => pair.join('='));
  const fresh = await planBaseline(invocation, { profile, decisions });
  if (fresh.changes.length === 0) return { ...result, state: 'current', files: [] };
  if (fresh.planDigest !== planDigest) {
    const moved =
      changes.find(({ path, before }) => currentText(root, path) !== before)?.path ?? 'what it was made from';
    throw new RoundfixError('needs-person', `the plan is stale, since ${moved} has changed; nothing was written`, {
      hint: 'Make a new one with `roundfix baseline plan`.',
    });
  }
  writeAll(
    fresh.changes.map(({ path, after }) => {
      const encoding = readTextFile(join(root, path), path)?.encoding;
      return { path: join(root, path), content: after === null ? undefined : encodeText(after, encoding) };
    }),
  );
  return { ...result, state: 'applied', files: changes.map(({ path }) => path) };
}
