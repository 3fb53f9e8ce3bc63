const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE, h: 60 * MINUTE, d: DAY };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const CUE =
  /\b(?:resets?|renews?|try again|retry(?:-after)?|available again|regain access|please wait)\b:?(?: (?:in|after|at|on)\b)? ?/gi;
const AMOUNT =
  /^(\d+(?:\.\d+)?) ?(ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])(?:,? (?:and )?)?/i;
const STAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?/;
const DAY_AND_CLOCK = /^(\d{4}-\d\d-\d\d) (?:at )?(\d\d:\d\d(?::\d\d)?) UTC\b/;
const DATE = /^([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?/i;
const CLOCK = /^(\d\d?)(?::(\d\d))? ?([ap]m)?(?: ?\(([\w/+-]+)\)| (UTC))?/i;

/** When a limit lifts, in epoch milliseconds, from words such as "try again in 2h 5m" or "resets 3pm (Europe/Paris)". */
export function resetTime(message: string, now: number): number | undefined {
  const text = message.slice(0, 4000);
  const epoch = /limit reached\|(\d{10})\b/i.exec(text)?.[1];
  if (epoch) return Number(epoch) * 1000;
  for (const cue of text.matchAll(CUE)) {
    const rest = text.slice(cue.index + cue[0].length).replace(DAY_AND_CLOCK, '$1T$2Z');
    const seconds = /^retry-after/i.test(cue[0]) ? /^\d+\b/.exec(rest)?.[0] : undefined;
    const wait = duration(rest) || Number(seconds) * 1000;
    const time = wait ? now + Math.ceil(wait) : Date.parse(STAMP.exec(rest)?.[0] ?? '') || clockTime(rest, now);
    if (time !== undefined && time < now + 400 * DAY) return time;
  }
  return undefined;
}

function duration(text: string): number {
  const [written, amount, unit = ''] = AMOUNT.exec(text) ?? [];
  if (!written) return 0;
  const size = /^(?:ms|milli)/i.test(unit) ? 'ms' : unit.charAt(0).toLowerCase();
  return Number(amount) * (UNITS[size] ?? 0) + duration(text.slice(written.length));
}

function clockTime(text: string, now: number): number | undefined {
  const [date = '', monthName = '', day, year] = DATE.exec(text) ?? [];
  const [, hours, minutes, half, zone, utc] = CLOCK.exec(text.slice(date.length)) ?? [];
  const month = MONTHS.indexOf(monthName.toLowerCase());
  const offset = zoneOffset(zone ?? utc, now);
  if (!(minutes || half) || (date && month < 0) || offset === undefined) return undefined;

  const wall = new Date(now + offset);
  wall.setUTCHours(
    half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours),
    Number(minutes ?? 0),
    0,
    0,
  );
  if (date) wall.setUTCFullYear(Number(year ?? wall.getUTCFullYear()), month, Number(day));
  if (date && !year && wall.getTime() - offset < now - DAY) wall.setUTCFullYear(wall.getUTCFullYear() + 1);
  const time = wall.getTime() - offset;
  // A time that has only just passed was rounded down, and does not mean tomorrow.
  return date || time > now - 5 * MINUTE ? time : time + DAY;
}

/** How far the clocks of `timeZone`, or of this machine, are ahead of UTC. */
function zoneOffset(timeZone: string | undefined, now: number): number | undefined {
  try {
    const name = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(now);
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(name) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  } catch {
    // Not a zone that this machine knows.
    return undefined;
  }
}
