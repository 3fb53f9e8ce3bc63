import { mask, visibleText } from './findings/markup.ts';

const COMMAND = /^[ \t]*\/roundfix[ \t]+fix(?=\s|$)/im;

/** Whether a line starts with `/roundfix fix`, outside code, quotations and hidden text. */
export function hasFixCommand(body: string): boolean {
  return COMMAND.test(mask(visibleText(body)));
}

export function withoutFixCommand(body: string): string {
  return hasFixCommand(body) ? visibleText(body).replace(COMMAND, '').trim() : body;
}
