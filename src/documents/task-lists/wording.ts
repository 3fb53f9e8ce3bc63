// What can be told about an item from its English words. The import report names each such guess.

const CHORE_WORDS = new Set(
  `a again all and any are both changes check checks clean code commit complete confirm entire ensure errors everything
  execute existing fail failing fails final for formatter formatting full git green in is it lint linter linters linting
  locally make message new no of once pass passes passing project re-run regression regressions rerun run see still
  succeeds suite suites sure test tests that the them then these they to type type-check typecheck unit verify watch
  whole with without work your build`.split(/\s+/),
);
const CHORE_OPENING = /^(?:(?:final|git) )?(?:re-?run|run|execute|commit|ensure|verify|confirm|make sure|check that)\b/;
const CHORE_SUBJECT = /\b(?:tests?|suites?|lint\w*|type-?check|checks|build|commit|fails?|pass(?:es)?)\b/;
/** A command that runs a whole project's tests or static checks, and names no part of them. */
const CHECK_COMMAND =
  /`?\b(?:(?:(?:npm|pnpm|yarn|bun)(?: run)?|make|just|cargo|go|dotnet|mvn|gradle|mix) (?:test|lint|check|typecheck|build|clippy|vet)|pytest|tsc|rspec)(?: \.\/\.\.\.| --?[\w-]+)*`?(?![\w:/-])/g;
const ONLY_CHECKS = [
  /^(?:re-?run|run|verify|confirm)\b(?: `|.{0,200}?\b(?:tests|suite|lint|linter|verification|validation|pass|passes|acceptance criteria)\b)/i,
  /^(?:(?:final|full|end-to-end|integration) )+(?:verification|validation|checks?|test (?:run|pass|suite))\b(?! (?:of|for|step|logic|rule))/i,
];

const LOOKS = 'test|verify|check|confirm|review|validate|inspect|smoke[- ]test|try|look';
const FOR_PERSON = [
  /^\W*(?:manual(?:ly)?|human|by hand|user action|action required)(?: (?:step|task|only|action|required))?\W*?(?:[:\])]|\s[-–—]\s)/i,
  /[([](?:manual(?:ly)?|human|by hand)(?:[ -](?:step|task|only|test|check|action))?[)\]]\W*$|(?:^|\s)[@#](?:human|manual)\b/i,
  /^(?:(?:perform|do|run|complete|final) )*(?:an? )?(?:manual|human)(?: (?:smoke|browser|visual|e2e|end-to-end|ui|device|integration|regression))?[ -](?:qa|tests?|testing|verification|validation|checks?|review|sign-?off|approval|walk-?through)(?:$|\s*[:(—–]|\s(?:-|of|on|in|with|that|for|and|to|across|using|per)\s)/i,
  new RegExp(`^(?:manually|visually) (?:${LOOKS}|run|walk)\\b`, 'i'),
  new RegExp(
    `^(?:${LOOKS})\\b(?:(?!\\b(?:that|can|when)\\b).){0,120}\\b(?:manually(?! \\w+ed\\b)|by hand|on (?:an? )?(?:real|physical|actual) \\w+)`,
    'i',
  ),
  /^(?:run|execute|perform|complete) (?:\S+ ){1,3}manual (?:validation|verification|tests?|testing|checks?|qa)\b/i,
  /^(?:get|obtain|request|await|wait for) (?:[\w-]+ ){0,3}(?:approval|sign-?off)(?:$|[.,]| (?:from|for|on|of|before)\b)/i,
  /^ask (?:the )?(?:team|designers?|design|legal|client|maintainers?|product owner|stakeholders?|security team)\b/i,
  // An agent may neither push nor release.
  /^(?:commit(?: [\w ]{1,20})? and )?push(?:$| (?:(?:the|all) )?(?:(?:changes|branch|commits?|tags?)\b|to (?:main|master|origin|remote|github)\b))/i,
  /^(?:open|create|submit|merge) (?:an? |the )?(?:pr|pull request)(?:$|[.,]| (?:to|for|with|against|into|and)\b)/i,
  /^(?:deploy|release|publish|submit) (?:[\w-]+ ){0,2}to (?:the )?(?:prod|production|staging|npm|pypi|app store|play store|testflight)\b/i,
];
const BUILDS =
  /^(?:add|write|create|implement|build|update|document|fix|automate|remove|refactor|set ?up|integrate|configure|extend|wire|migrate|replace|enhance|modify|define)\b/i;

/** Whether an item says no more than "run the tests" or "commit", which Roundfix does for every Task. */
export function isChore(text: string): boolean {
  const said = text
    .toLowerCase()
    .replace(/^(commit\b[a-z ]{0,30})(?::? [`"'].*[`"']\W*)$/, '$1')
    .replace(CHECK_COMMAND, 'tests');
  const words = said.match(/[^\s,.:;&+()*!]+/g) ?? [];
  return (
    CHORE_OPENING.test(words.join(' ')) && CHORE_SUBJECT.test(said) && words.every((word) => CHORE_WORDS.has(word))
  );
}

/** Whether it runs checks, and so may find nothing to change. */
export function onlyChecks(text: string): boolean {
  return isChore(text) || ONLY_CHECKS.some((pattern) => pattern.test(text));
}

/** "Manual: look at it" is for a person, whereas "Manual entry form" is a feature. */
export function isForPerson(text: string): boolean {
  const said = text.replaceAll('*', '').trim().slice(0, 500);
  return FOR_PERSON.some((pattern) => pattern.test(said));
}

/** Whether a heading such as "Manual testing" hands this item to a person. */
export function isUnderPerson(heading: string, text: string): boolean {
  const name = heading.replace(/^\W*(?:(?:phase|step|part) )?[\d.]*\W*/i, '');
  const hands =
    /^(?:manual|human) (?:qa|test\w*|verification|validation|checks?|steps|tasks|actions)(?: checklist)?\s*(?:$|[:(])/i;
  return hands.test(name) && !BUILDS.test(text);
}

/** Whether it asks for something to be made, as opposed to naming a topic. */
export function asksToBuild(text: string): boolean {
  return BUILDS.test(text);
}

export function isPersonLabel(label: string): boolean {
  return /^(?:(?:needs|for|requires)[-_: ]+)?(?:human|manual)(?:[-_ ](?:only|task|step|action|test|testing|qa))?$/i.test(
    label,
  );
}

/** For the status words of any tracker. */
export function meansDone(status: string): boolean {
  return /^\W*(?:done|completed?|closed|finished|implemented|merged|shipped|(?:ready[-_ ]for[-_ ]|in[-_ ])?review|ready[-_ ]for[-_ ]done)\b/i.test(
    status,
  );
}

/** Why an item of this status is not to be done now, if it is not. */
export function whyShelved(status: string): string | undefined {
  const [, word] =
    /^\W*(cancell?ed|deferred|skipped|won'?t[-_ ]?(?:do|fix)|obsolete|superseded|dropped|archived|on[-_ ]hold)\b/i.exec(
      status,
    ) ?? [];
  return word && `it is ${word.toLowerCase()}`;
}
