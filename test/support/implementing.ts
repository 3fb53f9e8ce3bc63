import { repository } from './scratch.ts';
import { specFiles } from './spec-files.ts';

/** An agent that does what a Task of `specFiles` asks by default. */
export const WRITES_ITS_FILE = 'echo "$ROUNDFIX_WORK_ITEM" > "$ROUNDFIX_WORK_ITEM.txt"';

/** A repository with the Spec `demo` committed, and a scripted agent. `config` becomes its `.roundfixrc.yml`. */
export function projectWith(tasks, { agent = WRITES_ITS_FILE, config, files, name } = {}) {
  const settings = config ? { '.roundfixrc.yml': JSON.stringify(config) } : {};
  return repository({ ...specFiles(tasks), ...settings, ...files }, name).agent(agent);
}

export function implement(project, ...args) {
  return project.roundfix('implement', '--spec', 'demo', '--agent', 'scripted', ...args);
}

/** A script that does one thing for each `<work item>` or `<work item>.<attempt>`, and the default for the rest. */
export function byItem(scripts) {
  const arms = Object.entries(scripts).map(([key, script]) => `${key.includes('.') ? key : `${key}.*`}) ${script} ;;`);
  return ['case "$ROUNDFIX_WORK_ITEM.$ROUNDFIX_ATTEMPT" in', ...arms, `*) ${WRITES_ITS_FILE} ;;`, 'esac'].join('\n');
}

/** Shell that waits, for at most two minutes, until `condition` holds. */
export function waitFor(condition) {
  return `n=0; until ${condition}; do n=$((n+1)); [ $n -lt 2400 ] || exit 9; sleep 0.05; done`;
}

/** The subjects of the commits on HEAD that `main` lacks, oldest first. */
export function landedSubjects(project, range = 'main..HEAD') {
  return project.git('log', '--reverse', '--format=%s', range).split('\n').filter(Boolean);
}

/** Roundfix's own refs and branches. */
export function leftoverRefs(project) {
  return project.git('for-each-ref', '--format=%(refname)', 'refs/roundfix', 'refs/heads/roundfix');
}
