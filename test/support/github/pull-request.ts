import { BOTS, MAINTAINER, VIEWER } from './accounts.ts';

/** One pull request's state. Tests arrange it through the methods, and change or read the fields directly. */
export class PullRequest {
  state = 'OPEN';
  isDraft = false;
  /** `owner/name` of the fork that it comes from. */
  fork = undefined;
  maintainerCanModify = false;
  /** While set, the API reports this head, as GitHub does for a moment after a push. */
  laggingHead = undefined;
  /** For this many reads, mergeability is still being computed. */
  mergeableAfter = 0;
  /** A reason for which the merge is refused, such as a missing approval. */
  blocked = undefined;
  mergeCommit = undefined;
  mergeMethod = undefined;
  isInMergeQueue = false;
  /** Why it left the merge queue, each time that it did so unmerged. */
  removals = [];
  threads = [];
  reviews = [];
  comments = [];
  /** 👍 reactions on the pull request itself, as `{ author, createdAt }`. */
  thumbsUp = [];

  constructor(github, { number, head, base = 'main', title = head, body = '', ...rest }) {
    Object.assign(this, { github, number, head, base, title, body }, rest);
    this.lastHead = this.headSha;
  }

  get headSha() {
    if (this.state === 'OPEN') this.lastHead = this.github.tip(this.head) ?? this.lastHead;
    return this.laggingHead ?? this.lastHead;
  }

  get url() {
    return `${this.github.url}/${this.github.repository}/pull/${this.number}`;
  }

  /** True, false, or null while it is being computed. */
  readMergeable() {
    return this.mergeableAfter-- > 0 ? null : this.github.mergeTree(this.base, this.headSha) !== undefined;
  }

  get isMergeQueueEnabled() {
    const { github, base } = this;
    return github.rulesOn(base, 'merge_queue').length > 0 || github.classicProtection(base)?.mergeQueue === true;
  }

  /** Its base has moved, and takes only a branch that is up to date. */
  get isBehind() {
    const { github, base } = this;
    const rules = github.rulesOn(base, 'required_status_checks');
    const isStrict = rules.some(({ parameters }) => parameters.strict_required_status_checks_policy);
    if (!isStrict && !github.classicProtection(base)?.strict) return false;
    return github.git('merge-base', base, this.headSha) !== github.tip(base);
  }

  allows(method) {
    const { github, base } = this;
    const isLinear =
      github.rulesOn(base, 'required_linear_history').length > 0 || github.classicProtection(base)?.linear;
    const lists = github.rulesOn(base, 'pull_request').map(({ parameters }) => parameters?.allowed_merge_methods);
    return (
      !(isLinear && method === 'merge') &&
      [github.mergeMethods, ...lists].every((list) => !list || list.includes(method))
    );
  }

  /** Gives the new commit, or nothing for a conflict. A rebase is made as one commit. */
  merge(method, title = `${this.title} (#${this.number})`, message = '') {
    const { github, base } = this;
    const head = github.tip(this.head);
    const tree = github.mergeTree(base, head);
    if (!tree) return undefined;
    const parents = method === 'merge' ? ['-p', base, '-p', head] : ['-p', base];
    const sha = github.git('commit-tree', tree, ...parents, '-m', `${title}\n\n${message}`);
    github.git('update-ref', `refs/heads/${base}`, sha);
    Object.assign(this, {
      state: 'MERGED',
      mergeCommit: sha,
      mergeMethod: method,
      lastHead: head,
      isInMergeQueue: false,
    });
    return sha;
  }

  dequeue(reason) {
    this.isInMergeQueue = false;
    this.removals.push(reason);
  }

  thread(body, { path = 'app.txt', line = 1, author = BOTS.coderabbit, comment, ...rest } = {}) {
    const defaults = { isResolved: false, isOutdated: false, subjectType: 'LINE', diffSide: 'RIGHT', comments: [] };
    const thread = { id: `PRRT_${this.github.nextId()}`, path, line, originalLine: line, ...defaults, ...rest };
    this.threads.push(thread);
    this.reply(thread, body, { author, ...comment });
    return thread;
  }

  reply(thread, body, { author = MAINTAINER, ...rest } = {}) {
    const comment = this.post('PRRC', { body, author, state: 'SUBMITTED', diffHunk: '@@ -1 +1 @@\n+hunk', ...rest });
    thread.comments.push(comment);
    return comment;
  }

  review(body, { author = BOTS.coderabbit, state = 'COMMENTED', commit = this.headSha, ...rest } = {}) {
    const review = this.post('PRR', { body, author, state, commit, ...rest });
    this.reviews.push(review);
    return review;
  }

  comment(body, { author = MAINTAINER, ...rest } = {}) {
    const comment = this.post('IC', { body, author, ...rest });
    this.comments.push(comment);
    return comment;
  }

  get hasDraftReview() {
    return this.reviews.some(({ author, state }) => author === VIEWER && state === 'PENDING');
  }

  /** What the token's account wrote in a thread, or else in the conversation. */
  ownComments(thread = this) {
    return thread.comments.filter(({ author }) => author === VIEWER).map(({ body }) => body);
  }

  post(prefix, fields) {
    const databaseId = this.github.nextId();
    const url = `${this.url}#${prefix}-${databaseId}`;
    const times = { createdAt: this.github.now(), lastEditedAt: null };
    return { id: `${prefix}_${databaseId}`, databaseId, url, isMinimized: false, ...times, ...fields };
  }
}
