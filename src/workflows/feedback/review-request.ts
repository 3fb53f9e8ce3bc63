import * as v from 'valibot';
import type { Config } from '../../config/schema.ts';
import { treeSource } from '../../documents/file-source.ts';
import type { ObjectStore } from '../../git/objects.ts';
import { hasOwn, postComment } from '../../github/comments.ts';
import type { Comment } from '../../github/discussion.ts';
import type { Source } from '../../github/findings/collect.ts';
import { REVIEW_BOTS } from '../../github/review-bots.ts';
import { requestMarker } from '../../github/review-evidence.ts';
import { RoundfixError } from '../../system/errors.ts';
import { parseYaml } from '../../system/yaml.ts';
import type { Job } from './job.ts';

const CodeRabbitConfig = v.object({
  reviews: v.object({
    auto_review: v.object({
      enabled: v.optional(v.boolean()),
      auto_incremental_review: v.optional(v.boolean()),
    }),
  }),
});

/** Asks for a review of the Job's head, unless that is turned off or was done before. Returns whether it asked now. */
export async function requestReview(job: Job, source: Source, comments: readonly Comment[]): Promise<boolean> {
  const { review_source: settings, sources } = job.run.config;
  if (!settings.request_review) return false;
  const usual = source === 'humans' || source === 'all' ? undefined : REVIEW_BOTS[source].command;
  const text = sources['review_source.request_command'] ? settings.request_command : usual;
  if (text === undefined) job.noteOnce(`no comment asks ${source} for a review; set review_source.request_command`);
  const marker = requestMarker(job.head);
  if (text === undefined || hasOwn(comments, marker)) return false;
  await postComment(job.target.api, job.target.pull.number, { text, markers: [marker] });
  job.run.note(`asked for a review of ${job.head.slice(0, 12)}`);
  return true;
}

/** Refuses settings under which CodeRabbit would review each push twice, or never. Only what is written counts. */
export async function assertOneReviewPerPush(objects: ObjectStore, head: string, config: Config): Promise<void> {
  for (const file of ['.coderabbit.yaml', '.coderabbit.yml']) {
    const parsed = v.safeParse(CodeRabbitConfig, await settingsIn(objects, head, file));
    if (!parsed.success) continue;
    const { enabled, auto_incremental_review: incremental } = parsed.output.reviews.auto_review;
    const automatic = enabled === false || incremental === false ? false : (enabled ?? incremental);
    if (automatic !== config.review_source.request_review) return;
    const message = automatic
      ? 'CodeRabbit reviews every push and review_source.request_review asks it to, which makes two reviews'
      : 'CodeRabbit does not review pushes and review_source.request_review is off, so no fix would be reviewed';
    throw new RoundfixError('preflight', message, { file, hint: `Set review_source.request_review to ${!automatic}.` });
  }
}

/** The file is CodeRabbit's to complain of, and may be the very thing that a Review Issue asks to mend. */
async function settingsIn(objects: ObjectStore, head: string, file: string): Promise<unknown> {
  try {
    const found = await treeSource(objects, head).read(file);
    return found && parseYaml(found.text, file).value;
  } catch (error) {
    if (error instanceof RoundfixError && error.kind === 'preflight') return undefined;
    throw error;
  }
}
