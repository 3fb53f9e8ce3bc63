// How an agent's answer ends: with the way out that every prompt offers, with a question, or with work still to come.

const LINES_READ = 60;
const LONGEST_LINE = 2000;
const FENCE = /^(```|~~~)/;
const LIST_ITEM = /^([-*+•]|\(?(\d{1,2}|[a-zA-Z])[.)]|option \w+[:.)]) /i;

const LABEL = /^(?:(?:final |task )?(?:status|result|outcome|verdict|state)\W{1,8})?(BLOCKED|Blocked|blocked)\b(.*)/i;
const AFTER_A_SENTENCE = /(?:[.!:]|\bI am|\bI'm) (BLOCKED)(:.*)/;
const REASON = /^(?: ?\([^)]{0,60}\))?(?: ?[:：—–.]| -+ |$| (?=(?:on|by|because|until)\b))/;
const NOTHING =
  /^\W*((none|nothing|no|nope|n\/?a|false|0|not (blocked|applicable|any more))( (so far|for now|at all|at this time|remaining|left))?\W*$|(none|nothing|n\/a|no|not blocked) ?([,.;(—–]|- )|no (blockers?|blocking)\b|nothing (is )?block|<[^>]*>\W*$)|^[-—–]$/i;
const OVERCOME =
  /\b(no longer blocked|unblocked (it|myself|now)|now unblocked|nothing is blocking|(that|this|it|blocker) (is|was) (now )?(resolved|solved|fixed))\b|^(all )?done[.!]/i;

/** The reason that the agent gave with `BLOCKED`, which may be empty; undefined where it is not blocked. */
export function blockedReason(answer: string): string | undefined {
  const lines = proseOf(answer);
  for (let at = lines.length - 1; at >= 0; at--) {
    const stated = statedReason(lines, at);
    if (stated === undefined) continue;
    const below = lines.slice(at + 1);
    const reason = stated || below.slice(0, 3).join(' ');
    const isOvercome = below.some((line) => !LIST_ITEM.test(line) && OVERCOME.test(line));
    return isOvercome || NOTHING.test(stated || (below[0] ?? '')) ? undefined : reason;
  }
  return undefined;
}

function statedReason(lines: readonly string[], at: number): string | undefined {
  const line = lines[at] ?? '';
  const bare = line.replace(/^[^\p{L}\d]+/u, '');
  const [, word = '', rest = ''] = LABEL.exec(bare) ?? AFTER_A_SENTENCE.exec(bare) ?? [];
  const separator = REASON.exec(rest)?.[0];
  if (word === '' || separator === undefined) return undefined;
  const isStatus = !/^blocked/i.test(bare);
  const inList = LIST_ITEM.test(line) && [lines[at - 1], lines[at + 1]].some((near) => LIST_ITEM.test(near ?? ''));
  // In a list, or in small letters, the word may as well describe the work: a state of an order, what a firewall does.
  const isEdge = at === 0 || lines.slice(at + 1).every((below) => LIST_ITEM.test(below));
  const isMeant = word === 'BLOCKED' ? !inList || !isGlossary(lines, at) : !inList && isEdge && separator !== ' ';
  return isStatus || isMeant ? rest.slice(separator.length).trim() : undefined;
}

function isGlossary(lines: readonly string[], at: number): boolean {
  return [lines[at - 1], lines[at + 1]].some((near) => /^\W+(?!DONE|STATUS|TODO)[A-Z_]{3,} ?[:—–-]/.test(near ?? ''));
}

const QUESTION = /[?？]["')\]]{0,2}( \([^)]{0,80}\))?$/;
const WAITS = /^(please )?(let me know|tell me|confirm|advise|clarify|choose|pick)\b|\b(once|when) you\b/i;
const OFFER =
  /\b((would|do) you (also )?(like|want|need)|want me to|(shall|should|can|may) (I|we)|would it help|anything else|(does|do|is) (that|this|these|it) (look|work|help|sound|make sense|what|ok)|any (other |more |further )?(questions|feedback|changes|thoughts)|what('s| is)? next|sounds? good)/i;
const CHOICE = /\b(which|what|how|where|who)\b(?!('s| is)? next| would you like (me )?to (do|work on) next)/i;
const GO_ON =
  /\b(proceed|continue|go (ahead|on)|carry on|keep going|start|begin|implement (it|this|that|the)|finish)\b/i;
const NOT_DONE =
  /\b(not|n't) (yet )?(started|finished|implemented|done|complete|written)\b|\bbefore I (can )?(start|begin|go|proceed|continue|implement|write)|\bI need (to know|you|a decision)/i;
const ASIDES =
  /^(non-?blocking|optional|follow-?ups?|possible next steps|for later|(open )?questions? \(non-?blocking)/i;

/** The question that an answer ends in, with or without choices below it. An offer to do more asks nothing. */
export function closingQuestion(answer: string): string | undefined {
  const lines = proseOf(answer);
  const last = lines.findLastIndex((line) => QUESTION.test(line) || !(LIST_ITEM.test(line) || WAITS.test(line)));
  const question = sentencesOf(lines[last] ?? '').findLast((sentence) => !WAITS.test(sentence));
  if (question === undefined || !QUESTION.test(question)) return undefined;
  const heading = lines.slice(0, last + 1).findLast((line) => !LIST_ITEM.test(line));
  if (NOT_DONE.test(lines.slice(-6).join(' '))) return question;
  if (ASIDES.test(heading ?? '')) return undefined;
  const isEitherOr = / or /.test(question) && !/\b(also|too|anything else|leave|as is|enough)\b/i.test(question);
  const isOffer = OFFER.test(question) && !CHOICE.test(question.split(' ', 3).join(' ')) && !isEitherOr;
  return isOffer && !GO_ON.test(question) ? undefined : question;
}

const PROMISE =
  /^(?:(?:ok(?:ay)?|good|great|now|next|then|first|meanwhile|(?:once|when|after|while|as soon as) [^,]{1,80}),? )*(?:I(?:'ll| will|'m going to| am going to| still need to)|let me|let's|will) (?:now |then |next |also )?(?:continue|proceed|resume|carry on|pick|come back|get back|check|wait|finish|start|begin|move on|implement|write|add|create|update|fix|run|re-?run|look|read|try|verify|report back|follow up|work on|do the)\b|^(?:I(?:'m| am) )?(?:still |now )?(?:waiting (?:for|on|until)|working on)\b|^to be continued/i;
const ON_REQUEST =
  /\b(if|unless|whenever|should) (you|needed|necessary|wanted|that|it|they)\b|\byour?\b|\b(separate|follow-up|later|another) (task|PR|change|commit)/i;

/** The sentence with which an answer ends by saying that the work goes on. */
export function closingPromise(answer: string): string | undefined {
  const sentence = sentencesOf(proseOf(answer).at(-1) ?? '').at(-1) ?? '';
  const clauses = sentence.split(/; | [—–-] |,? (?:and|so) (?=I)/);
  return clauses.some((clause) => PROMISE.test(clause)) && !ON_REQUEST.test(sentence) ? sentence : undefined;
}

function sentencesOf(line: string): string[] {
  return line.split(/(?<=[.!?？])(?<!\b(?:e\.g|i\.e|vs)\.) +(?!\()/);
}

/** The last lines that are the agent's own prose, without emphasis. A code block is quoted, unless it is the way out. */
function proseOf(answer: string): string[] {
  const written = answer.split(/\r\n?|\n/).map((line) => line.slice(-LONGEST_LINE).trim());
  const lines: string[] = [];
  let block: string[] | undefined;
  for (const [at, line] of written.entries()) {
    if (!FENCE.test(line)) (block ?? lines).push(line);
    else if (!block) block = [];
    else {
      const isWayOut = block[0]?.startsWith('BLOCKED:') && written.slice(at + 1).every((rest) => rest === '');
      lines.push(...(isWayOut ? block : ['[code]']));
      block = undefined;
    }
  }
  return [...lines, ...(block ?? [])]
    .filter((line) => /[\p{L}\d]/u.test(line))
    .slice(-LINES_READ)
    .map((line) =>
      line.replace(/^#+ |\*\*|`|(?<![\p{L}\d])[*_]+(?=\S)|(?<=\S)[*_]+(?![\p{L}\d])/gu, '').replaceAll('’', "'"),
    );
}
