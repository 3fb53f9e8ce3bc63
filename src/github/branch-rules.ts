import type { GitHubApi } from './api.ts';
import { onFault, type Purpose } from './failure.ts';

const MERGE_METHODS = ['squash', 'merge', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface RequiredCheck {
  name: string;
  /** The id of the app that must report it, where one is named. */
  app?: number;
}

/** What a branch's rulesets and its classic protection ask for, taken together. */
export interface BranchRules {
  requiredChecks: RequiredCheck[];
  /** Only an admin can read this of classic protection, which shows as a pull request that is `BEHIND` instead. */
  mustBeUpToDate: boolean;
  hasMergeQueue: boolean;
  methods: MergeMethod[];
  takesPushes: boolean;
}

interface RestRule {
  type: string;
  parameters?: {
    required_status_checks?: { context: string; integration_id?: number }[];
    strict_required_status_checks_policy?: boolean;
    allowed_merge_methods?: MergeMethod[];
  };
}

interface RestBranch {
  protected: boolean;
  protection?: {
    enabled?: boolean;
    required_status_checks?: {
      enforcement_level?: string;
      strict?: boolean;
      contexts?: string[];
      checks?: { context: string; app_id: number | null }[];
    };
  };
}

interface ClassicRule {
  viewerCanPush: boolean;
  requiresLinearHistory: boolean;
  requiredApprovingReviewCount: number | null;
}

/** Rules that no new commit can meet. Others, such as those against deleting or force-pushing, bar no fast-forward. */
const BARRING_RULES = [
  'update',
  'pull_request',
  'required_status_checks',
  'merge_queue',
  'required_deployments',
  'workflows',
  'code_scanning',
];

const CLASSIC = `query Protection($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) { refUpdateRule { viewerCanPush requiresLinearHistory requiredApprovingReviewCount } }
  }
}`;

export async function readBranchRules(api: GitHubApi, branch: string): Promise<BranchRules> {
  const purpose = { to: `read the protection of ${branch}`, needs: 'Contents: read' };
  const name = branch.split('/').map(encodeURIComponent).join('/');
  const [found, rules] = await Promise.all([
    api
      .get<RestBranch>(purpose, `/branches/${name}`)
      .catch(api.doWithout(undefined, 'only the remote can refuse what a protected branch does not allow')),
    // Older servers and free private repositories have no rulesets.
    api
      .list<RestRule>(purpose, `/rules/branches/${name}`)
      .catch(onFault((): RestRule[] => [], 'not-found', 'forbidden', 'refused')),
  ]);
  // `protected` is also true of a branch that only a ruleset covers.
  const isClassic = found?.protected === true && (found.protection?.enabled === true || rules.length === 0);
  const classic = isClassic ? await readClassicRule(api, purpose, branch) : undefined;
  const classicChecks = checksOfClassic(found);
  const parameters = rules.flatMap((rule) => rule.parameters ?? []);
  const has = (type: string): boolean => rules.some((rule) => rule.type === type);
  const isLinear = has('required_linear_history') || classic?.requiresLinearHistory === true;
  const classicTakesPushes =
    classic?.viewerCanPush === true && classic.requiredApprovingReviewCount === null && classicChecks.length === 0;
  return {
    requiredChecks: [
      ...classicChecks,
      ...parameters
        .flatMap(({ required_status_checks: checks = [] }) => checks)
        .map(({ context, integration_id }) => ({ name: context, app: integration_id })),
    ],
    mustBeUpToDate:
      found?.protection?.required_status_checks?.strict === true ||
      parameters.some((one) => one.strict_required_status_checks_policy),
    hasMergeQueue: has('merge_queue'),
    methods: MERGE_METHODS.filter(
      (method) =>
        !(isLinear && method === 'merge') &&
        parameters.every(({ allowed_merge_methods: allowed }) => allowed?.includes(method) ?? true),
    ),
    takesPushes: !BARRING_RULES.some(has) && (!isClassic || classicTakesPushes),
  };
}

function checksOfClassic(branch: RestBranch | undefined): RequiredCheck[] {
  const { enforcement_level, contexts = [], checks = [] } = branch?.protection?.required_status_checks ?? {};
  if (enforcement_level === 'off') return [];
  // An `app_id` of -1 stands for any app.
  const named = checks.map(({ context, app_id }) => ({
    name: context,
    app: app_id && app_id > 0 ? app_id : undefined,
  }));
  return named.length > 0 ? named : contexts.map((name) => ({ name }));
}

/** REST shows these to admins only. */
async function readClassicRule(api: GitHubApi, purpose: Purpose, branch: string): Promise<ClassicRule | undefined> {
  type Answer = { repository: { ref?: { refUpdateRule: ClassicRule | null } | null } | null };
  const answer = await api
    .query<Answer>(purpose, CLASSIC, { ref: `refs/heads/${branch}` })
    .catch(onFault(() => undefined, 'not-found', 'forbidden', 'refused'));
  return answer?.repository?.ref?.refUpdateRule ?? undefined;
}
