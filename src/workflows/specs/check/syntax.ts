import { Semaphore } from 'async-mutex';
import { syntaxError } from '../../../gate/runnable.ts';

const KEYWORD = /^(?:if|then|else|elif|fi|for|in|while|until|do|done|case|esac|function|select|coproc|time)$/;

/** What `sh -n` says against each command. Those that differ only in their names share one shell, unless it objects. */
export async function syntaxErrors(commands: readonly string[]): Promise<Map<string, string | undefined>> {
  const shells = new Semaphore(4);
  const ask = (command: string): Promise<string | undefined> => shells.runExclusive(() => syntaxError(command));
  const byShape = new Map<string, Promise<string | undefined>>();
  const errors = [...new Set(commands)].map(async (command) => {
    const shape = shapeOf(command);
    const alike = byShape.get(shape);
    if (alike) return [command, (await alike) && (await ask(command))] as const;
    byShape.set(shape, ask(command));
    return [command, await byShape.get(shape)] as const;
  });
  return new Map(await Promise.all(errors));
}

/** Names mean nothing to the parser, except in a here-document, a redirection to a descriptor, a function and `[[`. */
function shapeOf(command: string): string {
  if (/<<|[<>]&\s*\d\d|\(\s*\)|\[\[/.test(command)) return command;
  return command.replace(/[A-Za-z_]\w*|(?<=[./-])\d+/g, (word) =>
    KEYWORD.test(word) ? word : /^\d/.test(word) ? '0' : 'x',
  );
}
