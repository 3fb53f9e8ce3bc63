import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type HeldPatch, listPatches, readablePatch, removePatch } from '../../engine/held-patches.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { claimLock } from '../../system/lock.ts';
import { applyPatch } from './apply.ts';
import { findPlace, type Place } from './place.ts';

const PATCH_NAME = /^(?:(?:repair|rejected)-)?(\d{10,})(?:\.patch)?$/;

/** The patches of the project that `operand` names; a patch's name or path stands for that patch. */
export class PatchStore {
  private constructor(
    private readonly invocation: Invocation,
    private readonly place: Place,
    private readonly named: string | undefined,
  ) {}

  static async open(invocation: Invocation, operand = '.'): Promise<PatchStore> {
    const named = PATCH_NAME.test(basename(operand)) ? operand : undefined;
    const dir = named === undefined ? operand : dirname(named).replace(/(^|\/)\.roundfix$/, '$1.');
    return new PatchStore(invocation, await findPlace(invocation, dir), named);
  }

  /** Those that are held, and the rejected proposals. Newest first. */
  list(): HeldPatch[] {
    return this.all().filter(({ state }) => state !== 'applied');
  }

  /** Unless it is to be `whole`, the diff lacks the bytes of binary files. */
  show(whole: boolean): { patch: HeldPatch; diff: string } {
    const patch = this.choose();
    return { patch, diff: whole ? readFileSync(patch.path, 'utf8') : readablePatch(patch) };
  }

  discard(): HeldPatch {
    const patch = this.choose();
    removePatch(this.place.stateDir, patch);
    return patch;
  }

  async apply(): Promise<HeldPatch> {
    this.chooseHeld();
    const lock = claimLock(join(this.place.stateDir, 'locks', 'apply'), 'repair --apply');
    if (lock.kind === 'busy') {
      throw new RoundfixError('preflight', `a patch is being applied by pid ${lock.owner.pid}`, {
        hint: 'When that is done, see what is left with `roundfix repair --list`.',
      });
    }
    try {
      return await applyPatch(this.place, this.chooseHeld(), this.invocation.env);
    } finally {
      lock.release();
    }
  }

  private all(): HeldPatch[] {
    return listPatches(this.place.stateDir, this.place.root, this.invocation.note);
  }

  private chooseHeld(): HeldPatch {
    const patch = this.choose();
    if (patch.state === 'held') return patch;
    throw new RoundfixError('preflight', `${patch.name}.patch was ${patch.state}, and is not held`, {
      hint: 'See what is held with `roundfix repair --list`.',
    });
  }

  private choose(): HeldPatch {
    const stamp = this.named && PATCH_NAME.exec(basename(this.named))?.[1];
    const patch = this.all().find(({ name, state }) => (stamp ? name.endsWith(`-${stamp}`) : state === 'held'));
    if (patch) return patch;
    throw new RoundfixError('preflight', stamp ? `there is no patch ${this.named}` : 'no patch is held', {
      hint: '`roundfix repair` makes one, and `roundfix repair --list` shows what is kept.',
    });
  }
}
