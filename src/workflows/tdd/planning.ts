import { treeSource } from '../../documents/file-source.ts';
import { withIds } from '../../documents/tdd/feature-doc.ts';
import { type Plan, planIn, readPlan } from '../../documents/tdd/plan.ts';
import { attempt } from '../../engine/attempt.ts';
import { Halt } from '../../engine/halt.ts';
import type { Objection, Proposal, WorkItem } from '../../engine/work-item.ts';
import type { TreeEdits } from '../../git/trees.ts';
import { encodeText } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { listCriteria } from './brief.ts';
import { readDocument } from './documents.ts';
import type { FeatureJob } from './feature.ts';
import { required } from './stop.ts';

/** Has an agent write the plan, and lands it alone. A plan that drops a criterion goes back to it once. */
export async function draftPlan(job: FeatureJob): Promise<Plan> {
  const { run, feature, check } = job;
  const { name, docPath, planPath, criteria } = feature;
  const open = listCriteria(criteria.filter(({ done }) => !done));
  const item: WorkItem = {
    id: 'round-0',
    key: 'plan',
    title: `Plan ${name}`,
    kind: 'plan',
    role: 'plan',
    category: 'general',
    files: [planPath],
    prompt: () => run.rules.render('tdd-plan', { docPath, planPath, criteria: open }),
    // A project with no test yet may be red, and a plan cannot mend that.
    checks: { repository: check, allowRed: true },
    policy: { tampering: 'standard', allowNoChange: true },
    bookkeeping: [planPath, docPath],
    frozen: ({ path }) => path !== planPath,
    keepBooks: async (proposal, merged) =>
      new Map([...(await planFromAnswer(job, proposal, merged)), ...(await numberedDoc(job, merged))]),
    screen: ({ tree }) => objectionToPlan(job, tree),
    commit: () => ({ subject: `docs: plan the rounds of ${name}` }),
  };
  const settlement = await attempt(run, item);
  if (settlement.status === 'failed' && settlement.objection.reason === 'not-allowed') {
    throw new Halt('Unresolved', `the agent's plan is refused: ${settlement.objection.why}`, {
      hint: `Write ${planPath} yourself, or run the same command again.`,
    });
  }
  required('planning', settlement);
  return readPlan(await readDocument(job, planPath), planPath, criteria);
}

/** An agent may give the plan as its answer, instead of writing the file. */
async function planFromAnswer({ run, feature }: FeatureJob, { answer }: Proposal, merged: string): Promise<TreeEdits> {
  const plan = planIn(answer);
  const isWritten = await run.project.repository.objects.find(`${merged}:${feature.planPath}`);
  return new Map(plan === undefined || isWritten ? [] : [[feature.planPath, plan]]);
}

/** A plain checklist gets its ids with the plan that names them, so that a later edit cannot shift them. */
async function numberedDoc({ run, feature: { docPath } }: FeatureJob, tree: string): Promise<TreeEdits> {
  const doc = await treeSource(run.project.repository.objects, tree).read(docPath);
  const numbered = doc && withIds(doc.text, docPath);
  return new Map(doc && numbered && numbered !== doc.text ? [[docPath, encodeText(numbered, doc.encoding)]] : []);
}

async function objectionToPlan({ run, feature }: FeatureJob, tree: string): Promise<Objection | undefined> {
  const { planPath, criteria } = feature;
  try {
    const file = await treeSource(run.project.repository.objects, tree).read(planPath);
    if (!file) return { reason: 'not-allowed', why: `${planPath} was not written`, feedback: true };
    readPlan(file.text, planPath, criteria);
    return undefined;
  } catch (error) {
    if (!(error instanceof RoundfixError) || error.kind !== 'preflight') throw error;
    return { reason: 'not-allowed', why: `${error.located}. ${error.hint}`, feedback: true };
  }
}
