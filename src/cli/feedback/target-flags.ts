import { Option } from 'clipanion';
import type { TargetRequest } from '../../workflows/feedback/target.ts';
import { wholeNumber } from '../flag-values.ts';

type Flags = Omit<TargetRequest, 'pr'> & { pr: string; source?: string };

/** The flags that `fetch`, `resolve` and `watch` share. Each command gets options of its own. */
export const targetFlags = {
  pr: (): string => Option.String('--pr', { required: true, description: "The pull request's number" }),
  source: optional('--source', 'coderabbit, copilot, gemini, bugbot, codex, greptile, humans or all'),
  spec: optional('--spec', "Keep the Rounds in this Spec's folder"),
  artifactDir: optional('--artifact-dir', 'Keep the Rounds under this folder'),
  baseRepo: optional('--base-repo', 'The repository that has the pull request, as owner/name'),
  headRepo: optional('--head-repo', 'Refuse a pull request that does not come from this repository'),
  headBranch: optional('--head-branch', 'Refuse a pull request that does not come from this branch'),
  // The work is done in a workspace, so there is no local branch to check; scripts may still pass it.
  skipIntegrity: (): boolean => Option.Boolean('--skip-branch-integrity', false, { hidden: true }),
};

export function targetRequest(flags: Flags): TargetRequest & { source?: string } {
  const { pr, source, spec, artifactDir, baseRepo, headRepo, headBranch } = flags;
  return { pr: wholeNumber('--pr', pr), source, spec, artifactDir, baseRepo, headRepo, headBranch };
}

function optional(flag: string, description: string): () => string | undefined {
  return () => Option.String(flag, { description });
}
