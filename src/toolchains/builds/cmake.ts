import { type BuildTool, entriesOf, filesUnder } from './build-tool.ts';

const CACHE = 'CMakeCache.txt';
/** Presets and IDEs build in places such as `out/build/debug`. */
const DEEPEST = 3;
const DEFINITION = /(^|\/)(CMakeLists\.txt|CMake\w*Presets\.json|[^/]+\.cmake)$/;
/** What FetchContent and the package managers have put there. */
const FETCHED = /(^|\/)(_deps|vcpkg_installed|generators|conan)(\/|$)/;
const GENERATOR_FILE = /(^|\/)(CMakeFiles\/|(CMakeCache\.txt|Makefile|\.ninja_\w+|[^/]+\.(ninja|cmake))$)/;
const GENERATED_SOURCE = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|moc|a)$/;

/**
 * Objects stay, and the rest is configured and linked again. Tests run in the build folder, so anything else in it may
 * be what one of them left; and a program that is no longer built, or no longer compiles, would still be there to run.
 */
export const cmake: BuildTool = {
  name: 'CMake',
  manifests: /^CMakeLists\.txt$/,
  configuration: CACHE,
  find(project, untracked) {
    function search(folder: string, depth: number): string[] {
      const { files, folders } = entriesOf(project, folder);
      if (files.includes(`${folder}/${CACHE}`)) return [folder];
      return depth > 1 ? folders.flatMap((inner) => search(inner, depth - 1)) : [];
    }
    return untracked.flatMap((name) => search(name, DEEPEST)).map((folder) => [folder]);
  },
  distrusted({ project, paths: [folder = ''], changes }) {
    // The cache would hide an option's new default, and a generated header would outlive its rule.
    const isRedefined = changes.some(({ path, kind }) => kind === 'removed' || DEFINITION.test(path));
    const stays = (path: string): boolean =>
      path.endsWith(`/${CACHE}`)
        ? !isRedefined
        : GENERATOR_FILE.test(path) || (!isRedefined && GENERATED_SOURCE.test(path));
    return filesUnder(project, folder, FETCHED).filter((path) => !stays(path));
  },
  adopts: (path) => !/\.dir$|^Testing$|\.ninja_\w+$|\.(o|obj|a|bin)$/.test(path),
};
