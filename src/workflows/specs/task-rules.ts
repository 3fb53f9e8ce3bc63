import type { Task } from '../../documents/spec.ts';
import type { Check, Policy } from '../../gate/request.ts';

export function verificationOf({ verification, independent }: Task): Check {
  return { commands: verification, independent };
}

export function policyOf({ type, context, expectsNoChange }: Task, acceptTestChanges = false): Policy {
  const named = context.filter(({ kind }) => kind === 'test_changes' || kind === 'deletes').map(({ path }) => path);
  const permitted = type === 'test' || acceptTestChanges || named;
  return { tampering: 'standard', permitted, allowNoChange: expectsNoChange };
}
