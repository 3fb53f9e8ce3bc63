/** The source of a pattern for the name of a script or a target that only builds or checks, such as `test:unit`. */
export const JOB = String.raw`(?:test|check|lint|build|verify|typecheck|type-check)s?(?:[:_-][\w:-]+)?`;

/** The same for all the arguments of a program such as `make`, to which every further word is another target. */
export const JOBS = String.raw`(?: -\S+)*(?: ${JOB})+(?: -\S+| \w+=\S*)*$`;
