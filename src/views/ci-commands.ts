// A CI runner obeys what it finds in a job's output: it adds annotations, hides text and sets variables. So an agent's
// words, a test's output and a reviewer's comment must not reach it in those shapes.

/** GitHub Actions reads `::name::` at the start of a line. */
const AT_LINE_START = /^([^\S\n]*:)(?=:[\w-]+(?: [^\n]*)?::)/gm;
/** It also reads `##[name]` anywhere, as Azure Pipelines does `##vso[` and TeamCity `##teamcity[`. */
const ANYWHERE = /##(?=(?:vso|teamcity)?\[)/gi;

export function inertInCi(text: string): string {
  return text.replace(AT_LINE_START, '$1 ').replace(ANYWHERE, '## ');
}

/** The same for JSON, which still parses to the very same values. */
export function inertJson(json: string): string {
  return json.replace(ANYWHERE, '#\\u0023');
}
