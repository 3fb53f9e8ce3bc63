# Answers a review that requests changes, or a `/roundfix fix` comment, from someone with write permission.
#
# Set these in the repository's settings:
#   variable ROUNDFIX_SOURCE   a git URL or tarball of Roundfix, pinned to a commit or version. The package that is
#                              called roundfix on npm is another program.
#   variable ROUNDFIX_IMAGE    a Docker image with your toolchain, package manager and agent; agents and checks
#                              run in it
#   variable ROUNDFIX_AGENT    optional: the agent that the image has, if not claude. .roundfixrc.yml may name it instead.
#   secret   ANTHROPIC_API_KEY, or your own agent's key in its place below
#   secret   ROUNDFIX_TOKEN    optional. CI for a push made with the job's own token awaits approval or does not
#                              start, and the job then exits 3.
name: roundfix address

on:
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  address:
    # Roundfix leaves the check of this name out when it waits for CI.
    name: roundfix address
    # This only saves runner time. Roundfix reads the trigger and its author's permission again from GitHub.
    if: >-
      (github.event.pull_request || github.event.issue.pull_request)
      && github.event.sender.type == 'User'
      && (github.event.review.state == 'changes_requested'
        || contains(github.event.review.body, '/roundfix')
        || contains(github.event.comment.body, '/roundfix'))
    runs-on: ubuntu-latest
    timeout-minutes: 120
    concurrency:
      group: roundfix-address-${{ github.event.pull_request.number || github.event.issue.number }}
      # Without this, each request would cancel the one that is waiting.
      queue: max
    permissions:
      contents: write # to push, and to resolve threads
      pull-requests: write # to reply
      checks: read
      statuses: read
      actions: read # for CI logs
    steps:
      # The default branch, never the pull request: its code runs only in the sandbox.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Install Roundfix
        env:
          SOURCE: ${{ vars.ROUNDFIX_SOURCE }}
          IMAGE: ${{ vars.ROUNDFIX_IMAGE }}
          AGENT: ${{ vars.ROUNDFIX_AGENT || 'claude' }}
        run: |
          : "${SOURCE:?set the variable ROUNDFIX_SOURCE}" "${IMAGE:?set the variable ROUNDFIX_IMAGE}"
          npm install --global --install-links --allow-git=all --allow-remote=all "$SOURCE"
          # A container can write only to folders that exist, and package managers keep their downloads in these.
          mkdir -p ~/.roundfix ~/.npm ~/.cache ~/.yarn ~/.bun ~/.local/share/pnpm
          printf 'sandbox: docker\nsandbox_image: "%s"\ndefaults:\n  agent: "%s"\n' "$IMAGE" "$AGENT" > ~/.roundfix/config.yml
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'

      - name: Prepare the checkout, with the image's tools
        env:
          IMAGE: ${{ vars.ROUNDFIX_IMAGE }}
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --env HOME=/tmp --volume "$PWD:$PWD" --workdir "$PWD" \
            --entrypoint /bin/sh "$IMAGE" .github/actions/roundfix/prepare.sh --in-image
          if [ -d .venv/bin ]; then echo "$PWD/.venv/bin" >> "$GITHUB_PATH"; fi

      - name: Address the feedback
        env:
          # Agents and checks never get this one.
          GH_TOKEN: ${{ secrets.ROUNDFIX_TOKEN || github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          gh auth setup-git --hostname "${GITHUB_SERVER_URL#https://}" --force
          roundfix address

      - name: Bundle the work that was not pushed
        if: failure()
        run: |
          if [ -n "$(git for-each-ref refs/roundfix)" ]; then
            git bundle create "$RUNNER_TEMP/kept.bundle" --glob=refs/roundfix --branches=roundfix --not --remotes
          fi

      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: roundfix-kept-work
          path: ${{ runner.temp }}/kept.bundle
          if-no-files-found: ignore
