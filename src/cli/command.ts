import { type BaseContext, Command, type CommandClass, Option } from 'clipanion';
import { type ErrorKind, interrupted, RoundfixError, toRoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import type { Environment } from '../system/process.ts';
import { stripControls } from '../system/text.ts';
import { inertInCi, inertJson } from '../views/ci-commands.ts';
import { errorView } from '../views/error.ts';

export interface CliContext extends BaseContext {
  cwd: string;
  env: Environment;
  /** The whole command line, as typed. */
  args: string[];
  /** Every command there is, for help and completion. */
  commands: Commands;
  /** Set where `answer` runs a command again: that command as it was first typed. */
  resumes?: { args: string[]; cwd: string };
}

export type Commands = ((new () => RoundfixCommand) & CommandClass<CliContext>)[];

const EXIT_CODES: Record<ErrorKind, number> = {
  usage: 2,
  preflight: 2,
  failed: 1,
  infrastructure: 1,
  'needs-person': 3,
  interrupted: 130,
};

/** What every command shares: an Invocation in, errors as messages and exit codes out. */
export abstract class RoundfixCommand extends Command<CliContext> {
  /** Calls one workflow, which it imports lazily, and returns the exit code. */
  protected abstract perform(invocation: Invocation): Promise<number>;

  /** Also answers for a command line that could not be parsed, as a `usage` error. */
  protected exitCodeFor(error: RoundfixError): number {
    return EXIT_CODES[error.kind];
  }

  /** A report may hold anyone's words, so it loses its control codes here. */
  protected print(text: string): void {
    this.printAsIs(stripControls(text));
  }

  /** For text in colour, whose view has stripped what came from outside. */
  protected printAsIs(text: string): void {
    if (text !== '') this.context.stdout.write(inertInCi(text.endsWith('\n') ? text : `${text}\n`));
  }

  protected printJson(document: object): void {
    this.printAsIs(inertJson(JSON.stringify(document)));
  }

  /** For output of any size: waits until the reader has taken it. False once the reader has gone. */
  protected printAndWait(output: string | Uint8Array): Promise<boolean> {
    return new Promise((resolve) => this.context.stdout.write(output, (error) => resolve(!error)));
  }

  protected note(text: string): void {
    this.context.stderr.write(inertInCi(`${stripControls(text)}\n`));
  }

  /** Shows the error, and returns its exit code. */
  fail(error: RoundfixError): number {
    this.context.stderr.write(errorView(error, this.context.env.ROUNDFIX_DEBUG === '1'));
    return this.exitCodeFor(error);
  }

  async execute(): Promise<number> {
    const { cwd, env } = this.context;
    const interruption = new AbortController();
    const interrupt = (): void => {
      // The watchdog ends the children of someone who will not wait.
      if (interruption.signal.aborted) process.exit(EXIT_CODES.interrupted);
      interruption.abort(interrupted());
    };
    process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
    // A terminal that closes hangs up once for itself and once for its shell, which is no impatience.
    process.on('SIGHUP', () => interruption.abort(interrupted()));
    try {
      return await this.perform({ cwd, env, signal: interruption.signal, note: (text) => this.note(text) });
    } catch (thrown) {
      return this.fail(toRoundfixError(thrown));
    }
  }
}

/** A command whose report is text or, on request, one JSON document. */
export abstract class ReportingCommand extends RoundfixCommand {
  json = Option.Boolean('--json', false, { description: 'Print the report as JSON' });
  format = Option.String('--format', 'text', { description: 'text or json' });

  protected get formats(): string[] {
    return ['text', 'json'];
  }

  protected get wantsJson(): boolean {
    return this.json || this.format === 'json';
  }

  /** `document` names its own schema. */
  protected report(document: object, text: () => string): void {
    this.reportAsIs(document, () => stripControls(text()));
  }

  /** The same, for text that `printAsIs` may take. */
  protected reportAsIs(document: object, text: () => string): void {
    if (this.wantsJson) this.printJson(document);
    else this.printAsIs(text());
  }

  override async execute(): Promise<number> {
    if (this.formats.includes(this.format)) return super.execute();
    const hint = `Use ${this.formats.map((format) => `--format ${format}`).join(' or ')}.`;
    return this.fail(new RoundfixError('usage', `unknown format "${this.format}"`, { hint }));
  }
}
