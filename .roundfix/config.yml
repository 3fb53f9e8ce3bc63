# Roundfix's settings for its own repository. `.roundfixrc.yml` is a link to this file.
defaults:
  verification: npm run lint && npm run typecheck && npm test
verification:
  test_paths:
    - test/**
worktree:
  concurrency: 2
