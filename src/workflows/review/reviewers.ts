import { installedAgents, selectAgents } from '../../agents/profiles.ts';
import type { Config } from '../../config/schema.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { digest } from '../../system/digest.ts';
import { RoundfixError } from '../../system/errors.ts';

type Focus = 'quality' | 'bugs' | 'independent';

export interface Reviewer {
  name: string;
  /** Missing where the flags or the `review` profile choose. */
  agent?: string;
  focus: Focus[];
  /** Differs with the agent, its model or its command. A verdict is reused only for the same one. */
  identity: string;
}

/** The reviewers that were named, else those in config, else every installed agent. It refuses one that is missing. */
export function chooseReviewers(config: Config, invocation: RunInvocation, named?: readonly string[]): Reviewer[] {
  const { env, choice = {} } = invocation;
  const { provider } = config.pre_pr_review;
  const configured = config.review.reviewers ?? (provider && provider !== 'none' ? [provider] : undefined);
  const names = [...new Set(named ?? configured ?? installedAgents(env))];
  if (names.length === 0 && (named ?? configured)) {
    throw new RoundfixError('usage', 'the list of reviewers is empty', {
      hint: 'Name at least one, such as --reviewers claude,codex.',
    });
  }
  const agents = names.length > 0 ? names : [undefined];
  return agents.map((agent, index) => {
    const asked = agent === undefined || agent === choice.agent ? choice : { agent };
    const [selection] = selectAgents(config, env, asked, 'review').selections;
    const name = selection?.agent ?? '';
    const identity = digest(JSON.stringify([selection, config.agents[name]]));
    return { name, agent, identity, focus: focusOf(index, agents.length) };
  });
}

/** `pre_pr_review.provider: none` turns off the reviews that nobody named a reviewer for. */
export function isReviewOmitted({ review, pre_pr_review }: Config): boolean {
  return review.reviewers === undefined && pre_pr_review.provider === 'none';
}

function focusOf(index: number, count: number): Focus[] {
  if (count === 1) return ['quality', 'bugs'];
  return [index === 0 ? 'quality' : index === 1 ? 'bugs' : 'independent'];
}
