// The watchdog starts this when a Roundfix process has died with children alive.
import { reap } from '../system/reap.ts';

const [token, ...groups] = process.argv.slice(2);
if (token) void reap({ tag: token, groups: groups.map(Number) });
