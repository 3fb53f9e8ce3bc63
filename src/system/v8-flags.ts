// Bytecode that was compiled ahead is refused once a flag has changed, so these are only for work that goes on for long.
import { setFlagsFromString } from 'node:v8';

/** V8 lets garbage grow to four times what is alive before it collects. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=20');
}

/** Node 20 optimises even what seldom runs, on threads that take a core from the checks. Later ones lack this flag. */
export function optimiseOnlyHotCode(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
}
