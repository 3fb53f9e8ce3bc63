// undici is CommonJS, and a lazy import of it would give the bundle only a default export.
export { Agent, fetch, Pool, ProxyAgent } from 'undici';
