/** Rules of a ruleset, for `github.rules`. */
export const RULES = {
  noForcePush: { type: 'non_fast_forward' },
  linearHistory: { type: 'required_linear_history' },
  mergeQueue: { type: 'merge_queue', parameters: { merge_method: 'SQUASH' } },
  methods: (...allowed) => ({ type: 'pull_request', parameters: { allowed_merge_methods: allowed } }),
  checks: (names, { strict = false, app = undefined } = {}) => ({
    type: 'required_status_checks',
    parameters: {
      required_status_checks: names.map((context) => ({ context, integration_id: app })),
      strict_required_status_checks_policy: strict,
    },
  }),
};
