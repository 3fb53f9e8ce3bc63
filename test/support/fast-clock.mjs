// Preloaded into Roundfix, this makes each wait that it announces pass at once: the clock jumps to the wait's end, and
// the timers of an hour or more that fall due by then fire.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

delete process.env.NODE_OPTIONS;

const [now, write, start, clear] = [Date.now, fs.writeFileSync, setTimeout, clearTimeout];
const longTimers = new Map();
let ahead = 0;

Date.now = () => now() + ahead;
globalThis.setTimeout = (fire, ms, ...rest) => {
  const timer = start(fire, ms, ...rest);
  if (ms >= 3_600_000) longTimers.set(timer, { fire, due: Date.now() + ms });
  return timer;
};
globalThis.clearTimeout = (timer) => {
  longTimers.delete(timer);
  clear(timer);
};
fs.writeFileSync = (file, data, ...rest) => {
  write(file, data, ...rest);
  const until = typeof file === 'number' && /^\{"v":.*waiting until ([\dT:.-]+Z)/.exec(String(data))?.[1];
  if (!until) return;
  ahead += Math.max(Date.parse(until) - Date.now(), 0);
  for (const [timer, { fire, due }] of longTimers) if (due <= Date.now() && longTimers.delete(timer)) fire();
};
syncBuiltinESMExports();
