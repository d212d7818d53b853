/** `npm run build`: type-checks src/, and writes its declarations and two bundles into lib/. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { dependencies, peerDependencies } from '../package.json';

const root = join(__dirname, '..');
const common: BuildOptions = {
  absWorkingDir: root,
  outdir: 'lib',
  outbase: 'src',
  platform: 'node',
  target: 'node20',
  format: 'cjs',
};

/** Each only starts the bundle of the command line. */
const PROGRAMS = ['main', 'kustomize-function', 'post-renderer'];

/** Few runs of the command line need these, so they are loaded when they are. */
const SELDOM_NEEDED = ['yaml', 'diff', 'tar', 'undici', '@inquirer/input'];

/** The licences of the packages in a bundle ask for their text to go with it. */
function licencesOf({ inputs }: Metafile): string {
  const folders = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const texts = [...folders].sort().map((folder) => {
    const name = readdirSync(join(root, folder)).find((each) => /^licen[cs]e/i.test(each));
    if (!name) throw new Error(`${folder} has no licence file, so it cannot be bundled.`);
    return `# ${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(join(root, folder, name), 'utf8')}`;
  });
  return texts.join('\n');
}

/** These are only ES modules, which Node 20.17 cannot require. Each group is a file of its own, loaded when it is needed. */
const ES_MODULES = {
  unbash: ['unbash'],
  secretlint: ['@secretlint/core', '@secretlint/secretlint-rule-preset-recommend'],
};

function esModulesIn(folder: string): Plugin {
  return {
    name: 'es-modules',
    setup(own) {
      for (const [file, names] of Object.entries(ES_MODULES))
        own.onResolve({ filter: new RegExp(`^(${names.join('|')})$`) }, () => ({
          path: `${folder}/${file}.js`,
          external: true,
        }));
    },
  };
}

/** Leaves V8's code for every function of the command line, which src/cli/main.ts takes up under the same Node. */
function compileAhead(folder: string): void {
  // esbuild leaves other characters in regular expressions, and a single one makes V8 hold the whole text in UTF-16.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text = readFileSync(join(folder, 'run.js'), 'utf8').replace(/[\u0080-\uffff]/g, escaped);
  writeFileSync(join(folder, 'run.js'), text);
  setFlagsFromString('--no-lazy');
  const script = new Script(Module.wrap(text));
  // V8 takes code back only under the flags that it had when the code was saved.
  setFlagsFromString('--lazy');
  writeFileSync(join(folder, `run-${process.version}-${process.arch}.cache`), script.createCachedData());
}

async function bundle(): Promise<void> {
  const library = await build({
    ...common,
    entryPoints: ['src/index.ts'],
    bundle: true,
    // Any other package goes into the bundle, as the decoder of texts does, which is only an ES module too.
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    plugins: [esModulesIn('.')],
    metafile: true,
  });
  const modules = await Promise.all(
    Object.entries(ES_MODULES).map(([file, names]) =>
      build({
        ...common,
        outdir: undefined,
        outfile: `lib/${file}.js`,
        stdin: { contents: names.map((name) => `export * from '${name}';`).join('\n'), resolveDir: root },
        bundle: true,
        minifyWhitespace: true,
        lineLimit: 200,
        metafile: true,
      }),
    ),
  );
  await build({
    ...common,
    entryPoints: PROGRAMS.map((name) => `src/cli/${name}.ts`),
    supported: { 'dynamic-import': false },
  });
  const { metafile } = await build({
    ...common,
    entryPoints: ['src/cli/run.ts'],
    bundle: true,
    external: SELDOM_NEEDED,
    plugins: [esModulesIn('..')],
    // Less to scan at each start. The names stay, for the stack trace of a bug.
    minifyWhitespace: true,
    lineLimit: 200,
    supported: { 'dynamic-import': false },
    metafile: true,
  });
  compileAhead(join(root, 'lib', 'cli'));
  writeFileSync(join(root, 'lib', 'cli', 'LICENSES.txt'), licencesOf(metafile));
  writeFileSync(
    join(root, 'lib', 'LICENSES.txt'),
    [library, ...modules].map((each) => licencesOf(each.metafile)).join('\n'),
  );
  for (const name of PROGRAMS) chmodSync(join(root, 'lib', 'cli', `${name}.js`), 0o755);
}

async function main(): Promise<void> {
  // A removed source file must leave nothing behind in the package.
  rmSync(join(root, 'lib'), { recursive: true, force: true });
  const tsc = [require.resolve('typescript/bin/tsc'), '--project', join(root, 'tsconfig.build.json')];
  const compiled = once(spawn(process.execPath, tsc, { stdio: 'inherit' }), 'exit');
  // Loaded here, so that it reads the sources while tsc runs.
  const { spellOutProps } = await import('./declarations');
  const [status] = await compiled;
  if (status !== 0) process.exit(1);
  spellOutProps();
  await bundle();
}

void main();
