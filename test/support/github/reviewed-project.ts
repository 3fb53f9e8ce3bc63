import { repository } from '../scratch.ts';
import { startGitHub } from './server.ts';

/** Does with each Review Issue what its title says. `Fix a.` makes `a.txt`; `Break` makes the check fail. */
export const OBEDIENT = `
mark() { awk -v s="$1" -v r="$2" '/^status:/ && !done { print "status: " s; if (r) print "terminal_reason: " r; done = 1; next } /^terminal_reason:/ { next } 1' "$file" > "$file.new"; mv "$file.new" "$file"; }
for file in $ROUNDFIX_FILES; do
  cat "$file" >> "$SCRATCH/read"
  set -- $(sed -n 's/^# Issue [0-9]*: //p' "$file" | tr -d .)
  case $1 in
    Fix) echo "$ROUNDFIX_RUN_ID" > "$2.txt"; mark resolved ;;
    Break) touch broken; mark resolved ;;
    Claim) mark resolved ;;
    Refuse) mark failed "it needs a decision" ;;
    CI) echo mended > ci.txt ;;
    *) mark invalid "$1 needs no change" ;;
  esac
done`;

const QUICK = { poll_interval: '10ms', quiet_period: '1ms', check_grace_period: '1ms', review_timeout: '2m' };

/** A repository on `main`, whose branch `feature` is pull request 1 on a GitHub of its own. */
export async function reviewedProject({ config = {}, agent = OBEDIENT, base = {}, branch = {}, ...options } = {}) {
  const settings = { defaults: { verification: 'test ! -e broken' }, ...config, watch: { ...QUICK, ...config.watch } };
  const project = repository({ 'app.txt': 'one\n', '.roundfixrc.yml': JSON.stringify(settings), ...base }).agent(agent);
  project.git('switch', '-qc', 'feature');
  project.commit('feat: two', { 'app.txt': 'two\n', ...branch }).git('switch', '-q', 'main');
  const github = await startGitHub(project, options);
  const pull = github.openPullRequest({ head: 'feature' });
  const start = pull.headSha;
  return {
    project,
    github,
    pull,
    start,
    /** Runs a command on the pull request. */
    run: (command, ...args) => project.roundfix(command, '--pr', '1', ...args),
    /** The files that have changed on the remote branch. */
    pushedFiles: () => github.git('diff', '--name-only', start, 'feature').split('\n').filter(Boolean),
    /** Someone else adds a commit to the branch. */
    pushOther() {
      github.git(
        'update-ref',
        'refs/heads/feature',
        github.git('commit-tree', 'feature^{tree}', '-p', 'feature', '-m', 'other'),
      );
      return github.tip('feature');
    },
  };
}
