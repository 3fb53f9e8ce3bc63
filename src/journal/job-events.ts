/** All that a `do` job is. Each of its Runs records it, so the newest journal is enough to go on from. */
export interface Job {
  id: string;
  title: string;
  request: string;
  /** The issue that the request is the text of. */
  issue?: { reference: string; url: string; isBug?: boolean };
  /** What a person has asked for since the request was done, each as a further commit. */
  followUps: string[];
  /** The agent's words that the newest of them replies to. */
  lastWords?: string;
  /** The commit that it starts from, and the branch that the checkout was on. */
  base: string;
  from?: string;
  /** A held job has none. */
  branch?: string;
  /** A held job's last commit, which no ref keeps, and the name of its patch. */
  held?: { commit: string; patch: string };
  verify?: string;
  /** Present where it is reviewed. */
  review?: { reviewers?: string[] };
  pr?: boolean;
  allowRed?: boolean;
  acceptTestChanges?: boolean;
  fullAccess?: boolean;
  /** The agent flags. In `bestOf`, an empty name is whoever would do the work anyway. */
  choice?: { agent?: string; model?: string; effort?: string; command?: string; bestOf?: readonly string[] };
}

interface JobRecorded {
  type: 'job';
  job: Job;
}

/** The Run waits for room under `runs.max_active`. */
interface Queued {
  type: 'queued';
  limit: number;
}

/** A person's message goes to the item's agent, in the turn that follows. */
interface Answered {
  type: 'answered';
  item: string;
  text: string;
}

interface PullRequestOpened {
  type: 'pull-request';
  number: number;
  url: string;
}

declare module './events.ts' {
  interface EventTypes {
    job: JobRecorded;
    queued: Queued;
    answered: Answered;
    'pull-request': PullRequestOpened;
  }
}
