import { expect, test } from 'vitest';
import { blockedReason, closingPromise, closingQuestion } from '../../src/agents/last-words.ts';

test.each([
  'BLOCKED: no key for the_vault',
  '**BLOCKED:** no key for the_vault',
  'I tried.\r\n\r\n**BLOCKED: no key for the_vault**\r\n',
  '## BLOCKED\n\nno key for the_vault',
  '> 🚫 BLOCKED — no key for the_vault',
  '**Status:** Blocked - no key for the_vault\n\nI left the rest alone.',
  'BLOCKED (needs a person): no key for the_vault',
  'Blocked: no key for the_vault',
  'I have to stop here. BLOCKED: no key for the_vault',
  'BLOCKED: no key for the_vault\n\nYou could:\n1. Export it\n2. Mock it\n\nTell me which.',
  'Stopping.\n```\nBLOCKED: no key for the_vault\n```\n',
  '- Changed: nothing\n- BLOCKED: no key for the_vault',
  'BLOCKED: no key for the_vault\n\nRun me again when that is fixed.',
  '[BLOCKED] no key for the_vault',
  "I'm blocked: no key for the_vault",
  'This task is **BLOCKED**: no key for the_vault',
  '`BLOCKED: no key for the_vault`',
  '\u001b[1mBLOCKED:\u001b[0m no key for the_vault',
  '```text\nBLOCKED: no key for the_vault\n```\n\nLet me know how to go on.',
])('is blocked: %j', (answer) => expect(blockedReason(answer)).toBe('no key for the_vault'));

test.each([
  'BLOCKED: None of the three endpoints exists.',
  'BLOCKED: No DATABASE_URL is set.',
  `BLOCKED: ${'the spec says two things. '.repeat(200)}`,
  '| Status | BLOCKED |\n|---|---|\n| Reason | no key |',
])('is blocked too: %#', (answer) => expect(blockedReason(answer)).toBeTruthy());

test.each([
  'BLOCKED: none',
  'BLOCKED: there are no blockers.',
  'BLOCKED: nothing to report',
  'BLOCKED: does not apply',
  'Added the state:\n\n- `BLOCKED`: the account is frozen\n\nAll tests pass.',
  '| State | Means |\n|---|---|\n| BLOCKED | held |',
  'It now prints:\n\n    BLOCKED: 10.0.0.1\n\nAll tests pass.',
  '**Blocked:** N/A',
  'BLOCKED: no',
  'BLOCKED: None — all of it is in place.',
  'BLOCKED: nothing is blocking',
  '### Blocked\nNothing.',
  'BLOCKED: no blockers',
  'Nothing is blocking.',
  'I did not need `BLOCKED: <the reason>`.',
  'The log now reads:\n```\nBLOCKED: 10.0.0.1\n```\nThat is all.',
  'The states are:\n- OPEN: can be paid\n- BLOCKED: held by fraud review',
  'The filter:\n- Allowed: public hosts\n- Blocked: private ranges',
  'Blocked users now get a 403.',
  'BLOCKED: the port is taken\n\nIt came free, so I am no longer blocked. The route is in.',
])('is not blocked: %j', (answer) => expect(blockedReason(answer)).toBeUndefined());

test.each([
  'I sketched both. Which store do you want?',
  '**Should the limit be per user or per team?**\n\n1. Per user\n2. Per team\n\nLet me know.',
  'Here is my plan. Shall I proceed?',
  'I have not written the code yet. Do you want me to use Redis?',
  'Is the v1 API still in use? Please confirm.',
  "How should expired tokens be handled?\n\n- Refresh\n- Refuse\n\nI'd recommend the first.",
  'I did the first half. Want me to do the remaining files?',
])('asks: %j', (answer) => expect(closingQuestion(answer)).toMatch(/\?$/));

test.each([
  'I need more information. Please tell me which table holds the invoices.',
  "Let me know which option you prefer and I'll proceed.",
])('asks without a question mark: %j', (answer) => expect(closingQuestion(answer)).toBeDefined());

test.each([
  'All done. Would you like me to proceed with the next task?',
  'The FAQ now has the entry "How do I reset my password?"',
  'Added `Order#paid?`',
  'Implemented. Let me know which other formats you want.',
  'Added the route. Would you like me to also document it?',
  'All in. Want me to open a PR?',
  'Done. Anything else?',
  'Why did it fail? The index was off by one, which is mended.',
  'The pattern is now:\n```\ncolou?\n```',
  'Done.\n\nFollow-ups:\n- Is the cache worth keeping?',
])('asks nothing: %j', (answer) => expect(closingQuestion(answer)).toBeUndefined());

test.each([
  'The install is slow. I’ll pick this up when it ends.',
  'The model is in. Now let me write the controller:',
  'Next, I will add the migration.',
  'Waiting for the background job to finish.',
  'Tests are running; I will report back.',
  "I'll now wire up the routes.",
  'Now I need to update the tests:',
  'Now updating the controller...',
  'Now let me write the controller:\n\n```js\nrun();\n```',
  'I ran out of context before the last endpoint.',
])('promises more: %j', (answer) => expect(closingPromise(answer)).toBeDefined());

test.each([
  'Let me know if anything is off.',
  "I'll add the migration.\n\nThe migration is in.",
  "I'll add docs if you want them.",
  "I'll leave the old flag as it is.",
  'Waiting for your review.',
  "I'll stop here.",
  "Let's look at what changed: the parser takes tabs.",
  'Updating a user now clears the cache.',
])('promises nothing: %j', (answer) => expect(closingPromise(answer)).toBeUndefined());
