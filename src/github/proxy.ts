import type { Dispatcher } from 'undici';
import { RoundfixError } from '../system/errors.ts';
import type { Environment } from '../system/process.ts';

/** A `fetch` that goes through the proxies that the environment names, which Node's own ignores. Undefined for none. */
export function proxiedFetch(env: Environment): unknown {
  const proxies = new Map([
    ['https:', proxyIn(env, 'HTTPS_PROXY')],
    ['http:', proxyIn(env, 'HTTP_PROXY')],
  ]);
  if (![...proxies.values()].some(Boolean)) return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  let dispatcher: Dispatcher | undefined;
  return async (url: string, init: object) => {
    const { Agent, fetch, Pool, ProxyAgent } = await import('./undici.ts');
    // Chosen for each origin, since a CI log is a redirect to another host.
    dispatcher ??= new Agent({
      factory(origin) {
        const target = new URL(origin);
        const proxy = proxies.get(target.protocol);
        return proxy && !exempt.some((entry) => covers(entry, target)) ? new ProxyAgent(proxy) : new Pool(origin);
      },
    });
    return fetch(url, { ...init, dispatcher });
  };
}

function proxyIn(env: Environment, variable: string): string | undefined {
  const value = (env[variable.toLowerCase()] || env[variable])?.trim();
  if (!value) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  // The value may hold a password, and is not shown.
  throw new RoundfixError('preflight', `${variable} is not the URL of an HTTP proxy`, {
    hint: 'Set it to http://<host>:<port>, or unset it.',
  });
}

/** As git and gh read NO_PROXY: a name covers its subdomains, and may have a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const domain = `.${entry.replace(/^\*?\./, '')}`;
  const spellings = [hostname.replace(/^\[|\]$/g, ''), `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return entry === '*' || (entry !== '' && spellings.some((spelling) => `.${spelling}`.endsWith(domain)));
}
