import { editComment, findOwn, hasOwn, markersOf, postComment } from '../../../github/comments.ts';
import type { Comment } from '../../../github/discussion.ts';
import type { Target } from '../target.ts';
import type { Trigger } from './trigger.ts';

const REMEMBERED_TRIGGERS = 100;

/**
 * The one comment that says how the newest round went. Its marker holds all that `address` remembers of a pull
 * request, because each CI job starts on an empty machine.
 */
export class Summary {
  /** Rounds that pushed. */
  rounds: number;
  private readonly answered: string[];
  private id: Comment['fullDatabaseId'] | undefined;

  constructor(
    private readonly target: Target,
    private readonly comments: readonly Comment[],
    private readonly trigger: Trigger,
  ) {
    const comment = findOwn(comments, 'summary rounds=');
    const marker = comment && markersOf(comment).at(-1);
    const [, rounds = '0', answered = ''] = /^summary rounds=(\d+) answered=(\S*)$/.exec(marker ?? '') ?? [];
    this.id = comment?.fullDatabaseId;
    this.rounds = Number(rounds);
    this.answered = answered.split(',').filter(Boolean);
  }

  get hasAnswered(): boolean {
    return this.answered.includes(this.trigger.id);
  }

  /** A trigger that is not `answered` starts the work again the next time that it is seen. */
  async write(headline: string, details: readonly string[], answered: boolean): Promise<void> {
    const { api, pull } = this.target;
    const triggers = [...this.answered, ...(answered ? [this.trigger.id] : [])].slice(-REMEMBERED_TRIGGERS);
    const text = [`**Roundfix**, on [this request](${this.trigger.url}): ${headline}`, ...details].join('\n\n');
    const comment = { text, markers: [`summary rounds=${this.rounds} answered=${triggers.join(',')}`] } as const;
    if (this.id === undefined) this.id = await postComment(api, pull.number, comment);
    else await editComment(api, this.id, comment);
  }

  /** Tells the member why nothing was done, once. */
  async explainSkip(why: string): Promise<void> {
    const marker = `skipped trigger=${this.trigger.id}`;
    if (hasOwn(this.comments, marker)) return;
    const text = `**Roundfix** skipped [this request](${this.trigger.url}): ${why}.`;
    await postComment(this.target.api, this.target.pull.number, { text, markers: [marker] });
  }
}
