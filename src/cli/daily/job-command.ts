import type { JobResult } from '../../workflows/do/do.ts';
import { ReviewingCommand } from '../review/reviewing-command.ts';

/** A command that may end as a Run of a `do` job. */
export abstract class JobCommand extends ReviewingCommand {
  protected async reportJob(result: JobResult): Promise<number> {
    const { jobDocument, jobView } = await import('../../views/job.ts');
    this.report(jobDocument(result), () => jobView(result, this.context.cwd));
    this.next = result.next;
    if (result.error?.kind === 'interrupted') return this.exitCodeFor(result.error);
    return result.outcome === 'Clean' ? 0 : result.isQuestion ? 3 : 1;
  }
}
