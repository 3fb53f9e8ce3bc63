import { resolve } from 'node:path';
import * as v from 'valibot';
import { readTextFile } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';

const Post = v.object({ id: v.optional(v.union([v.number(), v.string()])), node_id: v.optional(v.string()) });
const Payload = v.object({
  action: v.nullish(v.string()),
  repository: v.nullish(v.object({ full_name: v.optional(v.string()) })),
  pull_request: v.nullish(v.object({ number: v.number() })),
  issue: v.nullish(v.object({ number: v.number(), pull_request: v.optional(v.unknown()) })),
  review: v.nullish(Post),
  comment: v.nullish(Post),
});

/** Only ids are taken from an event. What they name is read again from GitHub. */
export interface TriggerEvent {
  pr: number;
  repository: string | undefined;
  list: 'reviews' | 'comments' | 'threads';
  post: v.InferOutput<typeof Post>;
}

/** The review or comment that an event file is about, or why it is about none. */
export function readEvent(file: string, cwd: string): TriggerEvent | { skipped: string } {
  const found = readTextFile(resolve(cwd, file), file);
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Payload), found?.text);
  if (!parsed.success) {
    const message = found ? `this is not a GitHub event: ${parsed.issues[0].message}` : 'there is no such file';
    throw new RoundfixError('preflight', message, {
      file,
      hint: 'Name the JSON file of a GitHub Actions event, or pass --pr.',
    });
  }
  const { action, repository, pull_request: pull, issue, review, comment } = parsed.output;
  const [pr, post] = [pull?.number ?? (issue?.pull_request ? issue.number : undefined), comment ?? review];
  if (pr === undefined || !post) return { skipped: 'the event is no review of a pull request, and no comment on one' };
  if (action && action !== 'created' && action !== 'submitted') {
    return { skipped: `the event is about a ${comment ? 'comment' : 'review'} that was ${action}, not a new one` };
  }
  return { pr, post, repository: repository?.full_name, list: !comment ? 'reviews' : pull ? 'threads' : 'comments' };
}
