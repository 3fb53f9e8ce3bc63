// How an agent's answer ends: with the way out that every prompt offers, with a question, or with work still to come.

import { stripVTControlCharacters } from 'node:util';

const LINES_READ = 200;
const LONGEST_LINE = 2000;
const CODE = '[code]';
const FENCE = /^(```|~~~)/;
const LIST_ITEM = /^([-*+•]|\(?(\d{1,2}|[a-zA-Z])[.)]|option \w+[:.)]) /i;

const LABEL =
  /^(?:(?:final |task )?(?:status|result|outcome|verdict|state)\W{1,8}|task |(?:I am|I'm|(?:this|the) (?:task|work) is) (?:now |still |currently )?)?(blocked)\b(.*)/i;
const AFTER_A_SENTENCE = /(?:[.!:]|\bI am|\bI'm) (BLOCKED)(:.*)/;
const REASON = /^(?: ?\([^)]{0,60}\))?(?:", ?|"? ?[:：—–.|\]]| -+ |$|,? (?=(?:on|by|because|until|since|due)\b))/;
/** A reason that is made of these words alone, with a denial among them, is none. */
const DENIAL = /^(none|nothing|no|nope|not|n\/?a|nil|null|false|0)$/;
const FILLER =
  /^(i|i'm|am|is|are|was|there|it|this|does|do|at|all|so|far|for|now|to|me|any|more|longer|time|currently|known|found|left|remaining|report|needed|appl(y|ies|icable)|block(s|ed|ers?|ing)?|issues?|problems?|the|task|work)$/;
const OVERCOME =
  /(?<!\b(?:once|when|if|after|until|as soon as)\b[^.]{0,80})\b(no longer blocked|unblocked (it|myself|now)|now unblocked|nothing is blocking|(that|this|it|blocker) (is|was) (now )?(resolved|solved|fixed)|and (finished|completed) the (task|work))\b|^(all )?done[.!]$/i;

/** The reason that the agent gave with `BLOCKED`, which may be empty; undefined where it is not blocked. */
export function blockedReason(answer: string): string | undefined {
  const lines = proseOf(answer);
  for (let at = lines.length - 1; at >= 0; at--) {
    const stated = statedReason(lines, at);
    if (stated === undefined) continue;
    const below = lines.slice(at + 1);
    const reason = stated || below.slice(0, 3).join(' ');
    const isOvercome = below.some((line) => !LIST_ITEM.test(line) && OVERCOME.test(line));
    return isOvercome || namesNothing(stated || (below[0] ?? '')) ? undefined : reason;
  }
  return undefined;
}

function namesNothing(reason: string): boolean {
  if (/^\W*<[^>]*>\W*$|^[-—–]$/.test(reason)) return true;
  const [clause = ''] = reason
    .toLowerCase()
    .replace(/^\W+/, '')
    .split(/[,.;(—–]| - /);
  const words = clause.match(/[\p{L}\d/']+/gu) ?? [];
  return words.some((word) => DENIAL.test(word)) && words.every((word) => DENIAL.test(word) || FILLER.test(word));
}

function statedReason(lines: readonly string[], at: number): string | undefined {
  const line = lines[at] ?? '';
  const bare = line.replace(/^(\d{1,2}[.)] )?[^\p{L}\d`]*/u, '');
  const [, word = '', rest = ''] = LABEL.exec(bare) ?? AFTER_A_SENTENCE.exec(bare) ?? [];
  const separator = REASON.exec(rest)?.[0];
  if (word === '' || separator === undefined) return undefined;
  const isStatus = !/^blocked/i.test(bare) && !/^I/.test(bare);
  const isOwn = /^I/.test(bare);
  const inList = LIST_ITEM.test(line) && [lines[at - 1], lines[at + 1]].some((near) => LIST_ITEM.test(near ?? ''));
  // In a list, or in small letters, the word may as well describe the work: a state of an order, what a firewall does.
  const isEdge = at === 0 || lines.slice(at + 1).every((below) => LIST_ITEM.test(below));
  const isMeant =
    word === 'BLOCKED' ? !inList || !isGlossary(lines, at) : !inList && isEdge && (isOwn || separator !== ' ');
  // A table's row is the agent's own state only where it is headed so.
  return isStatus || (isMeant && !line.startsWith('|')) ? rest.slice(separator.length).trim() : undefined;
}

function isGlossary(lines: readonly string[], at: number): boolean {
  return [lines[at - 1], lines[at + 1]].some((near) => /^\W+(?!DONE|STATUS|TODO)[A-Z_]{3,} ?[:—–-]/.test(near ?? ''));
}

const QUESTION = /[?？][)\]]{0,2}( \([^)]{0,80}\))?$/;
/** What is said after a question, while waiting for its answer. */
const WAITS =
  /^(please )?(let me know|tell me|confirm|advise|clarify|choose|pick)\b|\b(once|when) (you|I (know|hear|have))\b|^(either|both|I('d| would)? (recommend|suggest|lean|prefer)|my (recommendation|preference))\b/i;
/** A question in the form of an order. */
const REQUEST = /^(please )?(let me know|tell me|confirm|advise|clarify|specify|provide|choose|pick)\b(?! if\b)/i;
const THEN_GOES_ON = /\b(and|so|then|before) (that )?I('ll| will| can)\b/;
const CLAIMS_DONE =
  /^(all )?(done|finished|implemented( and \w+)?)[.!]|\b(task|work|implementation|everything) is (now )?(done|complete|finished)\b/i;
const THE_REST = /\b(the rest|remaining|other half|not yet)\b/i;
const OFFER =
  /\b((would|do) you (also )?(like|want|need)|want me to|(shall|should|can|may) (I|we)|would it help|anything else|(does|do|is) (that|this|these|it) (look|work|help|sound|make sense|what|ok)|any (other |more |further )?(questions|feedback|changes|thoughts)|what('s| is)? next|sounds? good)/i;
const CHOICE = /\b(which|what|how|where|who)\b(?!('s| is)? next| would you like (me )?to (do|work on) next)/i;
const GO_ON =
  /\b(proceed|continue|go (ahead|on)|carry on|keep going|start|begin|implement (it|this|that|the)|finish)\b/i;
const NOT_DONE =
  /\b(not|n't) (yet )?(started|finished|implemented|done|complete|written)\b|\bbefore I (can )?(start|begin|go|proceed|continue|implement|write)|\bI need (to know|you|a decision|more|some)/i;
const ASIDES =
  /^(non-?blocking|optional|follow-?ups?|possible next steps|for later|(open )?questions? \(non-?blocking)/i;

/** The question that an answer ends in, with or without choices below it. An offer to do more asks nothing. */
export function closingQuestion(answer: string): string | undefined {
  const lines = proseOf(answer);
  const closing = lines.slice(-6).join(' ');
  const sentences = lines.flatMap((line, at) => sentencesOf(line).map((text) => ({ text, line, at })));
  const last = sentences.findLast(
    ({ text, line }) => QUESTION.test(text) || !(LIST_ITEM.test(line) || WAITS.test(text)),
  );
  if (!last || !QUESTION.test(last.text)) {
    const request = sentences.at(-1)?.text ?? '';
    const isNeeded = NOT_DONE.test(closing) || (THEN_GOES_ON.test(request) && !CLAIMS_DONE.test(closing));
    return REQUEST.test(request) && isNeeded ? request : undefined;
  }
  const question = last.text;
  if (NOT_DONE.test(closing) || THE_REST.test(question)) return question;
  const heading = lines.slice(0, last.at + 1).findLast((line) => !LIST_ITEM.test(line));
  if (ASIDES.test(heading ?? '')) return undefined;
  const isChoice = CHOICE.test(question.split(' ', 3).join(' '));
  if (!isChoice && lines.some((line) => CLAIMS_DONE.test(line))) return undefined;
  const isEitherOr = / or /.test(question) && !/\b(also|too|anything else|leave|as is|enough)\b/i.test(question);
  return OFFER.test(question) && !isChoice && !isEitherOr && !GO_ON.test(question) ? undefined : question;
}

/** Whatever an agent says that it is about to do is work, but for the verbs of `ONLY_TALK`. */
const INTENT =
  /^(?:(?:ok(?:ay)?|good|great|perfect|now|next|then|first|finally|meanwhile|(?:once|when|after|while|as soon as) [^,]{1,80}),? )*(?:I(?:'ll| will|(?:'m| am)(?: now)? (?:going|about) to|(?: still| now)? (?:need|have) to)|let me|let's|will) (?:now |then |next |also |just )?(\w.*)/i;
const ONLY_TALK =
  /^(not|never|know|stop|end|leave|keep|hold|assume|note|mention|say|admit|point|flag|explain|show|walk|summari[sz]e|sum|recap|wrap|hand|call it|consider|be (happy|glad|here|honest))\b|: \S/i;
const UNDER_WAY =
  /^(?:I(?:'m| am) )?(?:still |now )?(?:waiting (?:for|on|until)|working on|continuing|moving on|proceeding)\b|^to be continued|^(?:now|next),? \w+ing\b.*(?:\.\.\.|…|:)$|\bI(?:'ve| have)? r[au]n out of (?:time|context|turns|steps|budget)\b/i;
const ON_REQUEST =
  /\b(if|unless|whenever|should) (you|needed|necessary|wanted|that|it|they)\b|\byour?\b|\b(separate|follow-up|later|another) (task|PR|change|commit)/i;

/** The sentence with which an answer ends by saying that the work goes on. */
export function closingPromise(answer: string): string | undefined {
  const [above = '', last = above] = proseOf(answer).slice(-2);
  // An agent may print the code that it says it will write, and never write it.
  const sentence = sentencesOf(last === CODE && above.endsWith(':') ? above : last).at(-1) ?? '';
  const promises = (clause: string): boolean => {
    const deed = INTENT.exec(clause)?.[1];
    return UNDER_WAY.test(clause) || (deed !== undefined && !ONLY_TALK.test(deed));
  };
  const clauses = sentence.split(/; | [—–-] |,? (?:and|so) (?=I)/);
  return clauses.some(promises) && !ON_REQUEST.test(sentence) ? sentence : undefined;
}

function sentencesOf(line: string): string[] {
  return line.split(/(?<=[.!?？])(?<!\b(?:e\.g|i\.e|vs)\.) +(?!\()/);
}

/** The last lines that are the agent's own prose, without emphasis. A code block is quoted, unless it is the way out. */
function proseOf(answer: string): string[] {
  const written = stripVTControlCharacters(answer).split(/\r\n?|\n/);
  const lines: string[] = [];
  let block: string[] | undefined;
  for (const [at, whole] of written.entries()) {
    const line = shortened(whole.trim());
    const isIndented = /^( {4}|\t)/.test(whole) && written[at - 1] === '' && !LIST_ITEM.test(line);
    if (!FENCE.test(line)) (block ?? lines).push(isIndented && !block && lines.at(-2)?.endsWith(':') ? CODE : line);
    else if (!block) block = [];
    else {
      const endsAnswer = (): boolean => written.slice(at + 1).every((rest) => rest.trim() === '' || WAITS.test(rest));
      lines.push(...(block[0]?.startsWith('BLOCKED:') && endsAnswer() ? block : [CODE]));
      block = undefined;
    }
  }
  return [...lines, ...(block ?? [])]
    .filter((line) => /[\p{L}\d]/u.test(line))
    .slice(-LINES_READ)
    .map(withoutMarkup);
}

/** The way out is at the start of a line, and a question at its end. */
function shortened(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE / 2)} … ${line.slice(-LONGEST_LINE / 2)}` : line;
}

/** Backticks stay around code that would read as a question, or as the way out in the middle of other words. */
function withoutMarkup(line: string): string {
  const isQuoted = (code: string): boolean =>
    code.endsWith('?') ||
    (code.startsWith('BLOCKED') && !line.endsWith(`${code}\``) && (code.includes(':') || LIST_ITEM.test(line)));
  return line
    .replace(/`([^`]+)`/g, (span, code: string) => (isQuoted(code) ? span : code))
    .replace(/^#+ |\*\*|(?<![\p{L}\d])[*_]+(?=\S)|(?<=\S)[*_]+(?![\p{L}\d])/gu, '')
    .replaceAll('’', "'");
}
