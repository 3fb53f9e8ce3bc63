import type { Writable } from 'node:stream';
import { Chalk } from 'chalk';
import { createLogUpdate } from 'log-update';
import { itemNamer } from '../journal/item-names.ts';
import { stripControls } from '../system/text.ts';
import { Board } from './board.ts';
import type { Progress } from './progress.ts';

const FRAME_MS = 100;

/** Redraws the work in hand at the foot of a terminal. Whatever is settled scrolls away above it. */
export function showLiveView(stream: Writable & { columns?: number; rows?: number }, color: boolean): Progress {
  const board = new Board(new Chalk({ level: color ? 1 : 0 }));
  const named = itemNamer();
  // A hidden cursor would stay hidden after `kill -9`.
  const region = createLogUpdate(stream, { showCursor: true });
  let drawn = '';
  const erase = (): void => {
    if (drawn !== '') region.clear();
    drawn = '';
  };
  const redraw = (): void => {
    const frame = board.draw({ columns: stream.columns || 80, rows: stream.rows || 24, now: Date.now() });
    if (frame === '') erase();
    else if (frame !== drawn) region(frame);
    drawn = frame;
  };
  const keep = (line: string | undefined): void => {
    if (line === undefined) return;
    erase();
    stream.write(`${line}\n`);
  };
  const timer = setInterval(redraw, FRAME_MS).unref();
  return {
    observe: (record) => keep(board.observe(named(record))),
    note: (text) => keep(stripControls(text)),
    erase,
    close() {
      clearInterval(timer);
      erase();
    },
  };
}
