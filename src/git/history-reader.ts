import type { Commit } from './commits.ts';

/** Each commit's parents, for a commit and all that it descends from. */
export type Ancestry = Map<string, string[]>;

/** Committed history, read in bulk. */
export interface History {
  /** The commit of each tag that has one, by the tag's name. */
  tags(): Promise<Map<string, string>>;
  ancestry(tip: string): Promise<Ancestry>;
  commit(id: string): Promise<Commit>;
}
