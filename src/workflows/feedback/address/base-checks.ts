import type { Config } from '../../../config/schema.ts';
import type { Checks } from '../../../gate/case.ts';
import { inferRepositoryCheck, readPackageScripts } from '../../../gate/infer-check.ts';
import type { Repository } from '../../../git/repository.ts';

const STATIC_SCRIPTS = ['lint', 'typecheck', 'type-check'];

/** The repository check, and the lint and typecheck scripts, all as the base branch defines them. */
export async function checksOfBase(
  { objects, root }: Repository,
  config: Config,
  base: string,
  head: string,
): Promise<Checks> {
  const { manager, scripts } = await readPackageScripts(objects, base, root);
  const theirs = (await readPackageScripts(objects, head, root)).scripts;
  // `npm test` would run the pull request's own script, so where that differs the base's is run by its text.
  const pinned = (command: string): string => {
    const name = /^(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)$/.exec(command)?.[1] ?? '';
    const script = scripts[name];
    const differs = typeof script === 'string' && script !== theirs[name];
    return differs ? `export PATH="$PWD/node_modules/.bin:$PATH"; ${script}` : command;
  };
  const repository = config.defaults.verification ?? (await inferRepositoryCheck(objects, base, root));
  const commands = STATIC_SCRIPTS.filter((name) => typeof scripts[name] === 'string')
    .map((name) => `${manager} run ${name}`)
    .filter((command) => command !== repository);
  return {
    repository: repository && pinned(repository),
    others: commands.length > 0 ? [{ commands: commands.map(pinned), independent: true }] : [],
  };
}
