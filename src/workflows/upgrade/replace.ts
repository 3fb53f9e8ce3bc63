import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { git } from '../../git/git.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { runProcess } from '../../system/process.ts';
import { shellQuote } from '../../system/text.ts';
import type { Installation } from './installation.ts';

/** A commit of a repository, and a local clone that holds it. */
interface Origin {
  url: string;
  commit: string;
  clone: string;
}

const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Replaces this copy in the way that it was installed. */
export async function replaceInstallation(invocation: Invocation, ours: Installation, origin: Origin): Promise<void> {
  if (ours.isCheckout) {
    const checkout = { cwd: ours.folder, env: invocation.env };
    await git(checkout, ['fetch', '--quiet', '--no-tags', origin.clone, origin.commit]);
    await git(checkout, ['merge', '--ff-only', '--no-overwrite-ignore', origin.commit], { supervision: 'atomic' });
    return npm(invocation, ours.folder, ['ci', '--include=dev']);
  }
  const spec = npmSpec(origin);
  // npm 12 refuses a git URL unless it is told otherwise. An npm that lacks the flag ignores it.
  const flags = ['-g', '--install-links', '--allow-git=all'];
  if (ours.prefix) return npm(invocation, origin.clone, ['install', ...flags, '--prefix', ours.prefix, spec]);
  throw new RoundfixError('needs-person', `the copy in ${ours.folder} is neither a checkout nor a global npm package`, {
    hint: `Install ${shellQuote(spec)} with the tool that installed it.`,
  });
}

/** Always a git URL: the bare name on npm is another program's. */
function npmSpec({ url, commit }: Origin): string {
  const full = isAbsolute(url) ? pathToFileURL(url).href : url.includes('://') ? url : `ssh://${url}`;
  return `git+${full}#${commit}`;
}

async function npm({ env, signal, note }: Invocation, cwd: string, args: string[]): Promise<void> {
  const line = ['npm', ...args].map(shellQuote).join(' ');
  note(`Running ${line}`);
  const { code, stderr } = await runProcess({ program: 'npm', args, cwd, env, signal, timeoutMs: INSTALL_TIMEOUT_MS });
  if (code === 0) return;
  throw new RoundfixError('failed', `npm failed:\n${stderr.toString().trim().slice(-2000)}`, {
    hint: `Mend that, then run \`${line}\`${args.includes('-g') ? '' : ` in ${cwd}`}.`,
  });
}
