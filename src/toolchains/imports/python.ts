import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../system/files.ts';
import { findProgram, isExecutable } from '../../system/programs.ts';
import type { Folder } from '../folder.ts';
import { distributionIn, normalName } from '../installs/python.ts';
import { parseToml, valueAt } from '../manifest.ts';
import type { Importer, OwnModule } from './importer.ts';

const INTERPRETER = /^(python|pypy)[\d.]*t?$/;
/** These install the project for the folder in which they are run. */
const INSTALLS_IT = /^(uvx?|tox|nox|pip3?)$/;
const NOT_THE_PACKAGE =
  /^(_*tests?_*|testing|docs?|examples?|scripts|tools|benchmarks?|setup|conftest|noxfile|tasks|src|lib)$/;

// It imports none of the project's code. Its first argument is the folder that the real command would search first.
const QUESTION = `
import sys
if sys.path[:1] == [""]: del sys.path[0]
import importlib.util, json, os, sysconfig
real = os.path.realpath
first = [sys.argv[1]] if sys.argv[1] else []
sys.path[:0] = first
found = {}
for name in sys.argv[2:]:
    try: spec = importlib.util.find_spec(name)
    except Exception: continue
    places = spec and (list(spec.submodule_search_locations or []) or spec.has_location and [spec.origin])
    folder = places and real(os.path.dirname(places[0]))
    if folder and folder != real(sysconfig.get_path("stdlib")): found[name] = folder
chosen = first + [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
print(json.dumps({"searched": list(map(real, sys.path)), "chosen": list(map(real, chosen)), "found": found}))
`;

export const pythonImports: Importer = {
  variable: 'PYTHONPATH',
  async modulesIn(folder) {
    const distribution = await distributionOf(folder);
    const found = await Promise.all(['.', 'src', 'lib', 'python'].map((inner) => modulesAt(folder, inner)));
    return found.flat().map((module) => ({ ...module, distribution }));
  },
  question({ launcher, words }, names, { cwd, env }) {
    const [program = '', second = ''] = [...launcher, ...words];
    const ask = (interpreter: string[], first = ''): string[] => [
      ...interpreter,
      '-B',
      '-c',
      QUESTION,
      first,
      ...names,
    ];
    if ([program, words[0] ?? ''].some((word) => INSTALLS_IT.test(basename(word)))) return undefined;
    if (INTERPRETER.test(basename(program))) {
      const script = launcher.length > 0 ? undefined : words.find((word) => word.endsWith('.py'));
      return ask([program], script && !words.includes('-m') ? dirname(script) : '.');
    }
    if (second === 'run' && /^(poetry|pipenv|pdm|hatch|pixi)$/.test(program)) return ask([program, 'run', 'python']);
    const file = findProgram(program, env, cwd);
    const sibling =
      file && /^(py\.?test|coverage|django-admin|nose2)$/.test(basename(file)) && join(dirname(file), 'python');
    return ask([(file && interpreterOf(file)) || (sibling && isExecutable(sibling) ? sibling : 'python3')]);
  },
  isCopy({ distribution }, location) {
    if (!/\/(site|dist)-packages$/.test(location)) return !location.endsWith('/lib-dynload');
    return listFolder(location).some((entry) => distributionIn(entry)[0]?.[0] === distribution);
  },
};

async function distributionOf(folder: Folder): Promise<string | undefined> {
  const project = await parseToml(await folder.read('pyproject.toml'));
  const setup = `${await folder.read('setup.cfg')}\n${await folder.read('setup.py')}`;
  const name =
    valueAt(project, 'project.name') ??
    valueAt(project, 'tool.poetry.name') ??
    /\bname ?= ?["']?([\w.-]+)/.exec(setup)?.[1];
  return name === undefined ? undefined : normalName(name);
}

async function modulesAt(folder: Folder, inner: string): Promise<OwnModule[]> {
  const entries = inner === '.' ? folder.names : await folder.list(inner);
  const modules: OwnModule[] = [];
  for (const entry of entries.filter((one) => /^[A-Za-z]\w*(\.py)?$/.test(one))) {
    const name = entry.replace(/\.py$/, '');
    if (NOT_THE_PACKAGE.test(name)) continue;
    const isModule = name !== entry || (await folder.list(join(inner, entry))).includes('__init__.py');
    if (isModule) modules.push({ name, folder: inner });
  }
  return modules;
}

/** The Python that a script's first line names. */
function interpreterOf(script: string): string | undefined {
  const [start, file] = [Buffer.alloc(512), openSync(script, 'r')];
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return /^#! ?(?:\S*\/env +)?(\S*python[\d.]*t?)\s/.exec(start.toString())?.[1];
}
