#!/bin/sh
# Readies a fresh clone for the project's checks. Roundfix's workflows run it at the top of the checkout: add what else
# your checks need. Whatever has a lockfile, Roundfix installs itself, in its workspaces.
set -eu

has() { for file; do [ ! -e "$file" ] || return 0; done; return 1; }
lacks() { ! command -v "$1" >/dev/null; }

# A sandbox's image cannot be changed from inside, and must bring these with it.
if [ "${1-}" != --in-image ]; then
  if has pnpm-lock.yaml pnpm-workspace.yaml && lacks pnpm; then npm install --global --allow-scripts=pnpm pnpm; fi
  if has bun.lock bun.lockb && lacks bun; then npm install --global --allow-scripts=bun bun; fi
  if has .yarnrc.yml; then corepack enable yarn; fi
  if has uv.lock && lacks uv; then pipx install uv; fi
  if has poetry.lock && lacks poetry; then pipx install poetry; fi
  if has Pipfile.lock && lacks pipenv; then pipx install pipenv; fi
fi

# An image for one language need not have the tools of another, whose manifest may serve only the docs or a formatter.
mkdir -p .git/info
if has package.json && ! lacks npm && ! has package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb; then
  echo node_modules >> .git/info/exclude
  if has pnpm-workspace.yaml; then pnpm install --no-lockfile; else npm install --no-package-lock --no-audit --no-fund; fi
fi

if has requirements*.txt pyproject.toml setup.py && ! lacks python3 && ! has uv.lock poetry.lock Pipfile.lock; then
  printf '/.venv\n*.egg-info\n' >> .git/info/exclude
  python3 -m venv .venv
  for file in requirements.txt requirements[-_]dev.txt requirements[-_]test.txt dev-requirements.txt test-requirements.txt; do
    if has "$file"; then .venv/bin/python -m pip install --quiet --requirement "$file"; fi
  done
  if has setup.py || grep -qs '^\[project\]' pyproject.toml; then
    # pip only warns of an extra that the project lacks, but fails on such a group.
    .venv/bin/python -m pip install --quiet --editable '.[dev,test,tests]'
    for group in $(sed -n '/^\[dependency-groups\]/,/^\[/s/^\(dev\|tests\?\) *=.*/\1/p' pyproject.toml 2>/dev/null); do
      .venv/bin/python -m pip install --quiet 'pip>=25.1'
      .venv/bin/python -m pip install --quiet --group "$group"
    done
  fi
  [ -z "${GITHUB_PATH-}" ] || echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
fi
