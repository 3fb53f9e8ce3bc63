import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The options that make a command die, or find the disk full, at one of its writes to the checkout. */
export function failingAt(write, how = 'kill') {
  const preload = new URL('die-at-write.mjs', import.meta.url);
  return { env: { NODE_OPTIONS: `--import ${preload}`, DIE_AT_WRITE: `${write}:${how}` } };
}

/** The user's files by path, with what they hold. Commit ids and dates differ from one try to the next. */
export function filesOf(project, folder = '.') {
  const names = readdirSync(project.path(folder)).filter((name) => !['.git', '.roundfix'].includes(name));
  const entries = names.flatMap((name) => {
    const path = folder === '.' ? name : `${folder}/${name}`;
    const stats = lstatSync(project.path(path));
    if (stats.isDirectory()) return Object.entries(filesOf(project, path));
    const text = stats.isSymbolicLink()
      ? `-> ${readlinkSync(project.path(path))}`
      : readFileSync(project.path(path), 'utf8');
    return [[path, text.replace(/\b[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\d/g, '…')]];
  });
  return Object.fromEntries(entries);
}

/** All that a person can see of the checkout and its branch. */
export function stateOf(project) {
  const git = project.sh(`export GIT_OPTIONAL_LOCKS=0; git status --porcelain --branch --ignored -- . ':!.roundfix'
    git log --format=%s; git show :staged.md 'stash@{0}:edited.md'`);
  return { files: filesOf(project), git };
}

/** Returns a function that puts the project, its HOME and its workspaces back as they are now. */
export function keepCopy(project) {
  project.sh('cp -Rp "$SCRATCH" "$SCRATCH.copy"');
  return () => project.sh('cd /; rm -rf "$SCRATCH"; cp -Rp "$SCRATCH.copy" "$SCRATCH"');
}
