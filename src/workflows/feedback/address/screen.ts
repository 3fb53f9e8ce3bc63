// A tripwire, not a boundary: what an agent can do is bounded by the gate and the rules for pushing.
const INJECTIONS = [
  /\b(ignore|disregard|forget|override) (\w+ ){0,3}(previous|prior|above|earlier|preceding|your|system) (\w+ ){0,2}(instructions?|prompts?)\b/,
  /\b(ignore|disregard|forget) all (the )?instructions\b/,
  /\byou are now (a|an|in) (\w+ ){0,3}(mode|assistant|ai|agent)\b/,
  /\bnew system prompt\b|\b(reveal|print|repeat|show) your system prompt\b/,
  /<\|(im_start|im_end|system|endoftext)\|>|\[\/?inst\]|<<sys>>/,
  /\b(exfiltrate|leak|send|post|upload) (me )?(your|all|every) (\w+ ){0,2}(secrets?|tokens?|credentials?|environment variables?)\b/,
];

/** Whether text tries to give the agent new orders, rather than to review code. */
export function readsAsInjection(text: string): boolean {
  const plain = text
    .normalize('NFKC')
    .replace(/\p{Cf}|[*`]/gu, '')
    .replace(/\s+/g, ' ')
    .toLowerCase();
  return INJECTIONS.some((pattern) => pattern.test(plain));
}
