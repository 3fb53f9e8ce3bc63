import { oneLine } from '../system/text.ts';

/** Shows as nothing, and parts what a bot or GitHub would otherwise read as one word. */
const GAP = '\u200b';

/** Outside text as one line that mentions nobody, commands no bot, and holds no HTML, marker, image or link text. */
export function defuse(text: string, limit = 600): string {
  return oneLine(text, limit)
    .replace(/[@<]|&(?=#|\w+;)|\](?=[([])|(?<![\w./-])\/(?=[a-z])/gi, `$&${GAP}`)
    .replace(/\b(bugbot|cursor)(?= (run|review))/gi, `$&${GAP}`);
}
