import { resolve } from 'node:path';
import * as v from 'valibot';
import { readTextFile } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { isRecord } from '../../../system/is-record.ts';
import { oneLine } from '../../../system/text.ts';

const Id = v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.safeInteger(), v.minValue(1));
const Post = v.object({ id: v.nullish(Id), node_id: v.nullish(v.string()) });
const Payload = v.object({
  action: v.nullish(v.string()),
  repository: v.nullish(v.object({ full_name: v.nullish(v.string()) })),
  pull_request: v.nullish(v.object({ number: Id })),
  issue: v.nullish(v.object({ number: Id, pull_request: v.optional(v.unknown()) })),
  review: v.nullish(Post),
  comment: v.nullish(Post),
});

/** Where the payload is in a workflow's `github` context, a webhook delivery, and an entry of the Events API. */
const WRAPPERS = ['event', 'request', 'payload'];

/** Only ids are taken from an event. What they name is read again from GitHub. */
export interface TriggerEvent {
  pr: number;
  repository: string | undefined;
  list: 'reviews' | 'comments' | 'threads';
  post: v.InferOutput<typeof Post>;
}

/** The review or comment that an event file is about, or why it is about none. */
export function readEvent(file: string, cwd: string): TriggerEvent | { skipped: string } {
  const { action, repository, pull_request: pull, issue, review, comment } = readPayload(file, cwd);
  const pr = pull?.number ?? (issue?.pull_request ? issue.number : undefined);
  const post = comment ?? review;
  if (pr === undefined || !post) return { skipped: 'the event is no review of a pull request, and no comment on one' };
  if (action && action !== 'created' && action !== 'submitted') {
    return { skipped: `the event is about a ${comment ? 'comment' : 'review'} that was ${action}, not a new one` };
  }
  if (!post.id && !post.node_id) throw notAnEvent(file, `its ${comment ? 'comment' : 'review'} has no id`);
  const list = !comment ? 'reviews' : pull ? 'threads' : 'comments';
  return { pr, post, list, repository: repository?.full_name ?? undefined };
}

function readPayload(file: string, cwd: string): v.InferOutput<typeof Payload> {
  const text = readTextFile(resolve(cwd, file), file)?.text;
  if (!text?.trim()) throw notAnEvent(file, text === undefined ? 'there is no such file' : 'the file is empty');
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
  if (!json.success) throw notAnEvent(file, json.issues[0].message);
  if (!isRecord(json.output)) throw notAnEvent(file, 'it holds no JSON object');
  const payload = v.safeParse(Payload, unwrapped(json.output));
  if (payload.success) return payload.output;
  throw notAnEvent(file, `${v.getDotPath(payload.issues[0])}: ${payload.issues[0].message}`);
}

function unwrapped(saved: Record<string, unknown>): Record<string, unknown> {
  return WRAPPERS.reduce((outer, key) => (isRecord(outer[key]) ? outer[key] : outer), saved);
}

function notAnEvent(file: string, why: string): RoundfixError {
  return new RoundfixError('preflight', `this is not a GitHub event: ${oneLine(why, 200)}`, {
    file,
    hint: 'Name the JSON file of a GitHub Actions event, or pass --pr.',
  });
}
