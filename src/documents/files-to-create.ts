const CREATING =
  /^(?:\W*(?:T?\d[\d.]*|\[\w+\])\W+)*\W*(?:create|add|write|implement|define|build|scaffold|introduce)\b/i;
const NAMED =
  /(?:\b(?:create|add|write|implement|in|at|under|file|module|script|called|named)|(?<=\.\w{1,10}`?)(?:,|,? and)) (?:(?:an?|the|new) ){0,2}`?(?:\.\/)?((?:[\w.@-]+\/)*[\w-][\w.-]*\.[a-z]\w{0,9})(?![\w/*({[<-]|\.\w)/gi;
/** Without a folder, only these endings tell a file from `user.name` or `example.com`. */
const FILE_ENDING = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|php|cs|c|cpp|h|sh|sql|md|html|css|json|toml|ya?ml)$/;
const PRODUCT = /^([A-Z]\w*|node|next|vue|express|three|d3)\.js$/;
/** What follows speaks of another place, or of what the program does when it runs. */
const ASIDE = /\b(?:that|which|when|so|like|as in|similar to|based on|see|instead of|e\.g\.|such as|to \S*ignore)\b/i;

/** The files that a sentence such as "Create the parser in src/parse.js" asks for. */
export function filesToCreate(sentence: string): string[] {
  if (!CREATING.test(sentence) || /\.\w*ignore\b/.test(sentence)) return [];
  const [request = ''] = sentence.slice(0, 1000).split(ASIDE);
  return Array.from(request.matchAll(NAMED), ([, path = '']) => path).filter((path) =>
    path.includes('/') ? !/^[\w-]+\.\w+\/|\.\.\//.test(path) : FILE_ENDING.test(path) && !PRODUCT.test(path),
  );
}
