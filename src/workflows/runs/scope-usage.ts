import type { TurnEnded } from '../../journal/events.ts';
import type { ItemState, TurnState } from '../../journal/run-state.ts';

type Usage = TurnEnded['usage'];

/** What each work item used, in the fields that `roundfix/runs-show/v1` has in the Go Roundfix. */
export function scopesOf(items: readonly ItemState[]): object[] {
  return items
    .filter(({ turns }) => turns.length > 0)
    .map(({ started, turns }) => {
      const selections = turns.map(({ started: { agent }, ended }) => ({
        runtime: agent,
        model: ended?.model ?? '',
        reasoning_effort: ended?.effort ?? '',
      }));
      return {
        scope_kind: started.kind === 'task' || started.kind === 'qa' ? started.kind : 'review',
        scope_id: started.name ?? started.item,
        selections: [...new Map(selections.map((one) => [JSON.stringify(one), one])).values()],
        ...usageOf([turns]),
      };
    });
}

/** `scopes` are the turns of each item. A split is null unless every reported prompt gave it. */
export function usageOf(scopes: readonly (readonly TurnState[])[]): object {
  const turns = scopes.flat();
  const usages = turns.flatMap(({ ended }) => ended?.usage ?? []);
  const reported = usages.filter(({ tokens, estimated }) => tokens !== undefined && !estimated);
  const sum = (figure: Exclude<keyof Usage, 'basis' | 'estimated'>, among = reported): number | null =>
    among.length > 0 && among.every((usage) => usage[figure] !== undefined)
      ? among.reduce((total, usage) => total + (usage[figure] ?? 0), 0)
      : null;
  const amount = sum(
    'costUsd',
    usages.filter(({ costUsd }) => costUsd !== undefined),
  );
  const sessions = (counts: (turn: TurnState) => boolean): number =>
    scopes.reduce((total, own) => total + new Set(own.filter(counts).map(({ started }) => started.agent)).size, 0);
  return {
    prompts: turns.length,
    reported_prompts: reported.length,
    tokens: sum('tokens'),
    bases: [...new Set(reported.map(({ basis }) => basis))],
    input_tokens: sum('inputTokens'),
    output_tokens: sum('outputTokens'),
    cached_read_tokens: sum('cachedReadTokens'),
    cached_write_tokens: sum('cachedWriteTokens'),
    thought_tokens: sum('thoughtTokens'),
    costs: amount === null ? [] : [{ currency: 'USD', amount }],
    sessions: sessions(() => true),
    cost_sessions: sessions(({ ended }) => ended?.usage.costUsd !== undefined),
  };
}
