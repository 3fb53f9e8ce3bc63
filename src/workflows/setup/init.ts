import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { installedAgents, usableAgents } from '../../agents/profiles.ts';
import { configJsonSchema } from '../../config/json-schema.ts';
import { homeFolder, loadConfig, PROJECT_CONFIG, userConfigPath } from '../../config/load.ts';
import type { Config, Scope } from '../../config/schema.ts';
import { createStateDir, openProject } from '../../engine/project.ts';
import type { Repository } from '../../git/repository.ts';
import { encodeText, readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findProgram } from '../../system/programs.ts';
import { writeAll } from '../../system/write-all.ts';
import { findCiChecks } from '../../toolchains/ci-checks.ts';
import { findFormatter } from '../../toolchains/formatter.ts';
import {
  findPackageManager,
  inferChecks,
  joinChecks,
  openCheckout,
  type PackageCheck,
} from '../../toolchains/infer-check.ts';
import { type FileStatus, planCiFiles, planFile, planHookFile } from './init-files.ts';
import { withJudgeOnStop } from './judge-on-stop.ts';
import { starterConfig } from './starter-config.ts';

interface InitRequest {
  scope: Scope;
  force: boolean;
  ci: boolean;
  hooks: boolean;
  schema: boolean;
  /** Asks for `repair.mode`, where there is someone to ask. */
  askRepairMode(suggested: string): Promise<string>;
  /** Offers a check that CI runs. False where there is nobody to ask. */
  askCiCheck(command: string): Promise<boolean>;
  /** Offers `verification.autofix`. False where there is nobody to ask. */
  askAutofix(formatter: string): Promise<boolean>;
  /** Offers `hook.judge_on_stop`. Undefined where there is nobody to ask. */
  askJudgeOnStop(): Promise<boolean | undefined>;
}

interface Detected {
  check?: string;
  /** What `check` is made of. */
  checks?: PackageCheck[];
  /** The lint, type and format checks of the project's CI. */
  ciChecks?: string[];
  packageManager?: string;
  formatter?: string;
  agents: string[];
}

export interface InitReport extends Detected {
  schema: 'roundfix/init/v1';
  scope: Scope;
  path: string;
  status: FileStatus;
  /** The other files that were asked for, relative to the repository or to the home folder. */
  files: { path: string; status: FileStatus }[];
}

const SCHEMA_FILE = 'config.schema.json';

export async function init(invocation: Invocation, request: InitRequest): Promise<InitReport> {
  const { env } = invocation;
  const { scope } = request;
  const forProject = scope === 'project';
  const repository = forProject ? (await openProject(invocation)).repository : undefined;
  const root = repository?.root ?? homeFolder(env);
  const path = forProject ? join(root, PROJECT_CONFIG) : userConfigPath(env);
  const status = configStatus(path, request);
  const schemaFile = planFile(join(root, '.roundfix', SCHEMA_FILE), configJsonSchema());
  const extras = [
    ...(request.hooks ? [planHookFile(root)] : []),
    ...(request.ci ? planCiFiles(root, request.force) : []),
  ];
  const inherited = forProject ? loadConfig(undefined, invocation) : undefined;
  const detected = {
    ...(repository && (await detectIn(repository))),
    agents: inherited ? usableAgents(inherited, env) : installedAgents(env),
  };
  const draft = status === 'unchanged' ? undefined : await draftConfig(request, detected, inherited);
  const judged = request.hooks ? await offerJudging(request, path, draft, invocation) : undefined;
  const text = judged ?? draft;
  const config = text === undefined ? [] : [planFile(path, text)];

  if (forProject) createStateDir(dirname(schemaFile.path));
  writeAll([...config, schemaFile, ...extras].filter((file) => file.status !== 'unchanged'));
  if (request.hooks && !findProgram('roundfix', env)) {
    invocation.note('The hook will not run until `roundfix` is on PATH.');
  }
  const asked = [...(draft === undefined ? config : []), ...(request.schema ? [schemaFile] : []), ...extras];
  const files = asked.map((file) => ({ path: relative(root, file.path), status: file.status }));
  return { schema: 'roundfix/init/v1', scope, path, status, ...detected, files };
}

async function detectIn(repository: Repository): Promise<Omit<Detected, 'agents'>> {
  const top = await openCheckout(repository);
  const checks = await inferChecks(top);
  const check = joinChecks(checks);
  const ciChecks = await findCiChecks(top, check);
  return {
    check,
    ...(checks.some(({ optional }) => optional) && { checks }),
    ...(ciChecks.length > 0 && { ciChecks }),
    packageManager: await findPackageManager(top),
    formatter: await findFormatter(top),
  };
}

/** The config with `hook.judge_on_stop` turned on, if the person wants that. */
async function offerJudging(
  { scope, askJudgeOnStop }: InitRequest,
  path: string,
  draft: string | undefined,
  invocation: Invocation,
): Promise<Buffer | undefined> {
  const root = scope === 'project' ? dirname(path) : undefined;
  if (loadConfig(root, { ...invocation, note() {} }).hook.judge_on_stop) return undefined;
  const isWanted = await askJudgeOnStop();
  if (isWanted === undefined)
    invocation.note("To have Claude Code's changes judged whenever it stops, set hook.judge_on_stop: true.");
  if (!isWanted) return undefined;
  const { text = draft ?? '', encoding } = (draft === undefined && readTextFile(path)) || {};
  return encodeText(withJudgeOnStop(text), encoding);
}

function configStatus(path: string, { ci, hooks, schema, force }: InitRequest): FileStatus {
  if (!existsSync(path)) return 'created';
  // Adding to a set-up never replaces its config, so that `--ci --force` is safe.
  if (ci || hooks || schema) return 'unchanged';
  if (force) return 'updated';
  throw new RoundfixError('preflight', `${path} already exists`, {
    hint: 'Edit it, check it with `roundfix doctor`, or replace it by adding --force.',
  });
}

/** `inherited` is the user's own config: a guess must not override it, and a project cannot rely on its agents. */
async function draftConfig(request: InitRequest, detected: Detected, inherited: Config | undefined): Promise<string> {
  const suggested = inherited?.repair.mode ?? 'ask';
  const { check, checks, ciChecks = [] } = detected;
  const further = (checks ?? [])
    .filter(({ optional }) => optional)
    .map(({ run, paths }) => ({ run, paths, isOn: true }));
  for (const run of ciChecks) further.push({ run, paths: undefined, isOn: await request.askCiCheck(run) });
  return starterConfig({
    check: checks ? checks.find(({ optional }) => !optional)?.run : check,
    further,
    agent: inherited?.profiles.general ? undefined : detected.agents.find((name) => !inherited?.agents[name]),
    repairMode: await request.askRepairMode(suggested),
    formatter: detected.formatter,
    autofix: detected.formatter !== undefined && (await request.askAutofix(detected.formatter)),
    schemaPath: request.scope === 'project' ? `./.roundfix/${SCHEMA_FILE}` : `./${SCHEMA_FILE}`,
  });
}
