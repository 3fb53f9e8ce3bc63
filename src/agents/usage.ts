import type { Usage } from './session.ts';

const CHARACTERS_PER_TOKEN = 4;

/** For an agent that reports nothing. It is a floor: whatever the agent read by itself is not in it. */
export function estimatedUsage(prompt: string, answer: string): Usage {
  const tokens = Math.ceil((prompt.length + answer.length) / CHARACTERS_PER_TOKEN);
  return { basis: 'unreported', tokens, estimated: true };
}
