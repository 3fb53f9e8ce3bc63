import { JOB } from '../jobs.ts';
import type { Toolchain } from '../toolchain.ts';

/** Languages with no grammar and no inferred check. Their source is read as it is written. */
export const others: Toolchain = {
  name: 'other',
  sources: /\.(swift|dart|pl|t|exs?|r)$/,
  checkers: {
    settings: /^(\.swiftlint\.yml|analysis_options\.yaml)$/,
    suppression: /^\/\/ ?(swiftlint:disable|ignore(_for_file)?:)/,
    wide: /disable |_for_file/,
  },
  testFiles: /[a-z0-9]Tests?\.swift$|\.feature$/,
  buildFiles: /^(BUILD(\.bazel)?|mix\.exs|Package\.swift)$/,
  programs: { interpreters: /perl/, checks: new RegExp(`(swift|mix) ${JOB}`) },
};
