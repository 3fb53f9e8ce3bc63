import { RoundfixError } from '../system/errors.ts';

/** Something wrong with a document, and how to mend it. */
export interface Problem {
  file: string;
  line?: number;
  message: string;
  fix: string;
}

/** Collects what is wrong with one file, so that it can all be said at once. */
export class Problems {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];

  constructor(readonly file: string) {}

  error(line: number | undefined, message: string, fix: string): void {
    this.errors.push({ file: this.file, line, message, fix });
  }

  warn(line: number | undefined, message: string, fix: string): void {
    this.warnings.push({ file: this.file, line, message, fix });
  }

  /** The result of `read`, or undefined where it refused the file. */
  async attempt<T>(read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof RoundfixError) || error.kind !== 'preflight') throw error;
      this.error(error.line, error.message, error.hint ?? 'Mend the file.');
      return undefined;
    }
  }
}

export function located(problem: Problem): string {
  return refusalFor(problem).located;
}

export function refusalFor({ file, line, message, fix }: Problem): RoundfixError {
  return new RoundfixError('preflight', message, { file, line, hint: fix });
}
