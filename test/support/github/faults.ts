import { problem } from './rest.ts';

const spent = (resetIn) => ({
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + resetIn),
});

/** Ways for a request to go wrong, for `github.fail`. Each is given the function that would serve it properly. */
export const FAULTS = {
  badGateway: () => problem(502, 'Bad Gateway'),
  /** The write is stored, and its answer is lost. */
  storedThenBadGateway: async (serve) => (await serve()) && problem(502, 'Bad Gateway'),
  droppedConnection: () => ({ drop: true }),
  cutShort: async (serve) => ({ text: JSON.stringify((await serve()).body).slice(0, 40) }),
  noSuchRoute: () => problem(404, 'Not Found'),
  notImplemented: () => problem(501, 'Not Implemented'),
  forbidden: () => problem(403, 'Resource not accessible by integration'),
  secondaryLimit: () => ({
    ...problem(403, 'You have exceeded a secondary rate limit.'),
    headers: { 'retry-after': '0' },
  }),
  restLimit: (resetIn) => () => ({ ...problem(429, 'API rate limit exceeded'), headers: spent(resetIn) }),
  /** GraphQL's limit arrives as a 200, in either of two spellings. */
  graphqlLimit:
    (resetIn, error = { type: 'RATE_LIMITED' }) =>
    () => ({ body: { errors: [{ ...error, message: 'The quota is spent.' }] }, headers: spent(resetIn) }),
  partialData: async (serve) => ({
    body: { ...(await serve()).body, errors: [{ message: 'One field could not be loaded.' }] },
  }),
};
