import picomatch from 'picomatch';
import * as v from 'valibot';
import type { ObjectStore } from '../git/objects.ts';
import { listTree, readFileAt } from '../git/trees.ts';
import { RoundfixError } from '../system/errors.ts';
import { parseYaml } from '../system/yaml.ts';

/** A workflow that a push to a pull request may start. */
export interface ExpectedWorkflow {
  path: string;
  /** It may rightly not start: it has a filter of paths, say. */
  isConditional: boolean;
}

const FOLDER = '.github/workflows';
const list = v.optional(
  v.union([
    v.array(v.string()),
    v.pipe(
      v.string(),
      v.transform((one) => [one]),
    ),
  ]),
);
const Filters = v.looseObject({ types: list, branches: list, 'branches-ignore': list });
type Filters = v.InferOutput<typeof Filters>;
const Events = v.record(v.string(), v.fallback(Filters, {}));
const asEvents = v.transform((names: string[]) => Object.fromEntries(names.map((name) => [name, {}])));
const Workflow = v.object({
  on: v.pipe(v.union([v.pipe(v.unwrap(list), asEvents), v.record(v.string(), v.unknown())]), Events),
});

/** GitHub cannot be asked which runs are still to come, so the commit's own workflow files are read. */
export async function expectedWorkflows(
  objects: ObjectStore,
  commit: string,
  branches: { head: string; base: string },
): Promise<ExpectedWorkflow[]> {
  const expected: ExpectedWorkflow[] = [];
  for (const name of (await listTree(objects, commit, FOLDER)).keys()) {
    if (!/\.ya?ml$/.test(name)) continue;
    const path = `${FOLDER}/${name}`;
    const triggers = triggersIn(dataIn(String(await readFileAt(objects, commit, path)), path), branches);
    const hasCondition = (filters: Filters): boolean => 'paths' in filters || 'paths-ignore' in filters;
    if (triggers.length > 0) expected.push({ path, isConditional: triggers.every(hasCondition) });
  }
  return expected;
}

function dataIn(text: string, path: string): unknown {
  try {
    return parseYaml(text, path).value;
  } catch (error) {
    if (error instanceof RoundfixError) return undefined;
    throw error;
  }
}

/** A file that cannot be read is taken to start on every push. */
function triggersIn(data: unknown, { head, base }: { head: string; base: string }): Filters[] {
  const parsed = v.safeParse(Workflow, data);
  if (!parsed.success) return [{}];
  const { push, pull_request, pull_request_target } = parsed.output.on;
  const isForTagsOnly = push && ('tags' in push || 'tags-ignore' in push) && !push.branches && !push['branches-ignore'];
  const onNewHead = ({ types }: Filters): boolean => types?.some((type) => /^(opened|synchronize)$/.test(type)) ?? true;
  return [
    ...(push && !isForTagsOnly && admits(push, head) ? [push] : []),
    ...[pull_request, pull_request_target].flatMap((one) => (one && onNewHead(one) && admits(one, base) ? [one] : [])),
  ];
}

/** Of several patterns, the last one that matches decides. */
function admits(filters: Filters, branch: string): boolean {
  const matches = (patterns: string[]): boolean =>
    patterns.findLast((one) => picomatch.isMatch(branch, one.replace(/^!/, '') || '*'))?.startsWith('!') === false;
  return filters.branches ? matches(filters.branches) : !matches(filters['branches-ignore'] ?? []);
}
