import type { Writable } from 'node:stream';
import { Chalk } from 'chalk';
import type { JournalRecord } from '../journal/events.ts';
import { stripControls } from '../system/text.ts';
import { Board } from './board.ts';

const FRAME_MS = 100;
const ERASE_BELOW = '\r\x1b[J';
const ERASE_RIGHT = '\x1b[K';

/** Redraws the work in hand at the foot of a terminal. Whatever is settled scrolls away above it. */
export function showLiveView(stream: Writable & { columns?: number; rows?: number }, color: boolean): Progress {
  const board = new Board(new Chalk({ level: color ? 1 : 0 }));
  let isDrawn = false;
  const erase = (): void => {
    if (isDrawn) stream.write(ERASE_BELOW);
    isDrawn = false;
  };
  const redraw = (): void => {
    const lines = board.draw({ columns: stream.columns || 80, rows: stream.rows || 24, now: Date.now() });
    if (lines.length > 0) stream.write(frameOf(lines));
    else erase();
    isDrawn = lines.length > 0;
  };
  const keep = (line: string | undefined): void => {
    if (line === undefined) return;
    erase();
    stream.write(`${line}\n`);
  };
  const timer = setInterval(redraw, FRAME_MS).unref();
  return {
    observe: (record) => keep(board.observe(record)),
    note: (text) => keep(stripControls(text)),
    erase,
    close() {
      clearInterval(timer);
      erase();
    },
  };
}

/**
 * The terminal clips each line, since only it knows how wide a character is. The cursor then rests on an empty line
 * above the frame, so neither a key that is pressed nor a resized window makes us lose count of what to erase.
 */
function frameOf(lines: readonly string[]): string {
  const [noWrap, wrap, backUp] = ['\x1b[?7l', '\x1b[?7h', `\r\x1b[${lines.length}A`];
  return `${noWrap}\r${['', ...lines].join(`${ERASE_RIGHT}\n`)}\x1b[J${backUp}${wrap}`;
}

export interface Progress {
  observe(record: JournalRecord): void;
  note(text: string): void;
  /** Takes the live view off the screen until its next frame, so that something else can be printed. */
  erase(): void;
  close(): void;
}
