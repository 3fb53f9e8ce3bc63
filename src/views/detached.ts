export interface DetachedRun {
  runId: string;
  consoleLog: string;
}

export function detachedView({ runId, consoleLog }: DetachedRun): string {
  return [
    `Run ID: ${runId}`,
    `Console Log: ${consoleLog}`,
    `Attach: roundfix attach ${runId}`,
    `Supervisor monitor: roundfix events ${runId} --follow --filter outcome`,
    `Stop: roundfix stop ${runId}`,
  ].join('\n');
}
