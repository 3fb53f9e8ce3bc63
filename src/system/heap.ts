import { setFlagsFromString } from 'node:v8';

/**
 * V8 lets garbage grow to four times what is alive before it collects. Bytecode that was compiled ahead is refused once
 * a flag has changed, so call this only where work will go on for long.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=20');
}
