import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TurnClock } from '../../src/agents/turn-clock.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const start = (timeoutMs) =>
  new TurnClock({ signal: new AbortController().signal, timeoutMs }, { idleTimeoutMs: 10, toolTimeoutMs: 100 });
const after = (ms, clock) => vi.advanceTimersByTime(ms) && clock.ending?.kind;

test('silence ends a turn, and duration does not', () => {
  const clock = start();
  for (let beat = 0; beat < 50; beat++) {
    expect(after(9, clock)).toBeUndefined();
    clock.heard();
  }
  expect(after(10, clock)).toBe('idle');
});

test('an open tool call is not silence, up to its own limit', () => {
  const [stuck, finished] = [start(), start()];
  for (const clock of [stuck, finished]) clock.tool('a', true);
  expect(after(80, finished)).toBeUndefined();
  finished.tool('a', false);
  expect([after(10, finished), stuck.ending, after(10, stuck)]).toEqual(['idle', undefined, 'idle']);
});

test('a deadline holds however busy the agent is', () => {
  const clock = start(50);
  clock.tool('a', true);
  expect([after(50, clock), clock.signal.aborted]).toEqual(['timeout', true]);
});
