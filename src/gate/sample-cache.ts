import type { Check } from './request.ts';
import {
  isFinal,
  outcomeOf,
  type Sample,
  type SampleOutcome,
  type SampleRequest,
  TEMPORARY_FAILURE,
} from './sample.ts';
import type { Sampler } from './sampler.ts';

interface Taken {
  first: Promise<Sample>;
  second?: Promise<Sample>;
  /** An earlier Run took it, so it tells of the tree before some work, and never of a proposal. */
  inherited?: boolean;
}

/** Every sample of a Run, by tree and check. None is taken twice, even by callers that ask at the same moment. */
export class SampleCache {
  private readonly taken = new Map<string, Taken>();

  constructor(private readonly sampler: Sampler) {}

  /** The first sample, which is enough to call a tree green. */
  once(request: SampleRequest): Promise<Sample> {
    return this.entry(request).first;
  }

  /** A red is sampled a second time; with `always`, a green too. */
  async confirmed(request: SampleRequest, always = false): Promise<SampleOutcome> {
    const taken = this.entry(request);
    const first = await taken.first;
    if (!isFinal(first) && (always || first.failures.length > 0)) taken.second ??= this.sampler.take(request, 1);
    return outcomeOf(first, await taken.second);
  }

  /** What is known already, at no cost. */
  async known(tree: string, check: Check): Promise<SampleOutcome | undefined> {
    const taken = this.taken.get(keyOf(tree, check));
    return taken && outcomeOf(await taken.first, await taken.second);
  }

  /** Takes over an earlier Run's sample: a green in place of the first, and a red in place of the second. */
  async inherit(request: SampleRequest, earlier: Sample): Promise<void> {
    const key = keyOf(request.tree, request.check);
    if (this.taken.has(key)) return;
    if (earlier.failures.length === 0) this.taken.set(key, { first: Promise.resolve(earlier), inherited: true });
    else if ((await this.once(request)).failures.length > 0) this.entry(request).second ??= Promise.resolve(earlier);
  }

  /** Drops an inherited green, and says whether there was one. */
  disinherit(tree: string, check: Check): boolean {
    const key = keyOf(tree, check);
    return this.taken.get(key)?.inherited === true && this.taken.delete(key);
  }

  private entry(request: SampleRequest): Taken {
    const key = keyOf(request.tree, request.check);
    const found = this.taken.get(key);
    if (found && (!found.inherited || request.corner === 'before')) return found;
    const first = this.sampler.take(request).then((sample) => {
      // A temporary failure says nothing of the tree, so whoever asks next tries afresh.
      if (sample.failures.some((run) => run.exitCode === TEMPORARY_FAILURE)) this.taken.delete(key);
      return sample;
    });
    const taken = { first };
    this.taken.set(key, taken);
    return taken;
  }
}

function keyOf(tree: string, { commands, independent }: Check): string {
  return JSON.stringify([tree, commands, commands.length > 1 && independent === true]);
}
