# Spreads a Spec's Tasks over runners. Each run of this workflow is one round: every ready Task goes to a runner of its
# own, one job judges what they propose, and the next round is started until the graph is done.
#
# Before the first run:
# - set the repository variable ROUNDFIX_SOURCE to the git URL or tarball of Roundfix;
# - add your agent's key as a secret, and adjust the two steps marked "your agent";
# - add what else your checks need to .github/actions/roundfix/prepare.sh, which sets up Node and Python projects.
# Start it on the branch that should get the commits, with the Spec committed there.
name: roundfix implement

on:
  workflow_dispatch:
    inputs:
      spec:
        description: The Spec's slug
        required: true

permissions: {}

# Runs on one branch take turns. Each checks out the branch as it is then, and not as it was when the run was asked for.
concurrency:
  group: roundfix-implement-${{ github.ref }}
  queue: max

env:
  SPEC: ${{ inputs.spec }}
  ROUNDFIX_SOURCE: ${{ vars.ROUNDFIX_SOURCE }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.ready.outputs.matrix }}
    steps:
      - name: Keep off the default branch
        if: github.ref_name == github.event.repository.default_branch
        run: |
          echo "::error::Start this workflow on a branch of its own, not on the default branch."
          exit 1
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global --install-links --allow-git=all --allow-remote=all "${ROUNDFIX_SOURCE:?set this repository variable}"
      - id: ready
        name: List the ready Tasks
        run: |
          matrix=$(roundfix spec show "$SPEC" --ready --format matrix)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  # An agent runs here, so this job can write nothing.
  work:
    needs: plan
    if: fromJSON(needs.plan.outputs.matrix).include[0] != null
    runs-on: ubuntu-latest
    timeout-minutes: 150
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global --install-links --allow-git=all --allow-remote=all "$ROUNDFIX_SOURCE"
      - run: sh .github/actions/roundfix/prepare.sh
      - name: Install your agent
        run: npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
      - id: export
        name: Give the Task to your agent
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ matrix.task }}
        run: roundfix implement --spec "$SPEC" --task "$TASK" --export "$RUNNER_TEMP/bundles/$TASK.bundle"
      - name: Keep the proposal, accepted here or not
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: proposal-${{ strategy.job-index }}
          path: ${{ runner.temp }}/bundles
          if-no-files-found: ignore

  # The proposals' code runs here, in the checks, so this job can write nothing either.
  land:
    needs: work
    if: ${{ !cancelled() && needs.work.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    outputs:
      landed: ${{ steps.pack.outputs.landed }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global --install-links --allow-git=all --allow-remote=all "$ROUNDFIX_SOURCE"
      - run: sh .github/actions/roundfix/prepare.sh
      - uses: actions/download-artifact@v5
        with:
          pattern: proposal-*
          merge-multiple: true
          path: ${{ runner.temp }}/bundles
      - id: import
        name: Judge the proposals, and land those that pass
        shell: bash
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          roundfix implement --spec "$SPEC" --import "$RUNNER_TEMP/bundles" | tee "$RUNNER_TEMP/report.txt"
      - id: pack
        name: Pack what landed
        if: ${{ !cancelled() }}
        run: |
          sed 's/^/    /' "$RUNNER_TEMP/report.txt" >> "$GITHUB_STEP_SUMMARY"
          base=$(git rev-parse "refs/remotes/origin/${GITHUB_REF#refs/heads/}")
          if [ "$(git rev-parse HEAD)" != "$base" ]; then
            git bundle create --quiet "$RUNNER_TEMP/landed.bundle" "$base..HEAD"
            echo "landed=true" >> "$GITHUB_OUTPUT"
          fi
      - if: ${{ !cancelled() && steps.pack.outputs.landed }}
        uses: actions/upload-artifact@v4
        with:
          name: landed
          path: ${{ runner.temp }}/landed.bundle

  # The one job that can write runs none of the proposed code. A round that lands nothing is the last.
  push:
    needs: land
    if: ${{ !cancelled() && needs.land.outputs.landed }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      actions: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
      - uses: actions/download-artifact@v5
        with:
          name: landed
          path: ${{ runner.temp }}
      - id: push
        name: Push the landed commits
        run: |
          git fetch --quiet "$RUNNER_TEMP/landed.bundle" HEAD
          git push --quiet origin "FETCH_HEAD:$GITHUB_REF"
      - name: Start the next round
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh workflow run roundfix-implement.yml --ref "$GITHUB_REF_NAME" --raw-field "spec=$SPEC"
