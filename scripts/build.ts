/** `npm run build`: type-checks src/, and writes one bundle, its launchers and one declaration file into lib/. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { dependencies, peerDependencies } from '../package.json';

const root = join(__dirname, '..');
const lib = join(root, 'lib');

/** The files of src/cli that are programs. */
const PROGRAMS = ['main', 'kustomize-function', 'post-renderer'];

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

/** Node finds a CommonJS file's exports for `import` by reading its text, so each is assigned by its name. */
async function libraryLauncher(): Promise<string> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/index.ts'],
    format: 'esm',
    write: false,
    metafile: true,
  });
  const names = Object.values(metafile.outputs).flatMap(({ exports }) => exports);
  return [
    `const library = require('./bundle.js').index();`,
    `Object.defineProperty(exports, '__esModule', { value: true });`,
    ...names.map((name) => `exports.${name} = library.${name};`),
    '',
  ].join('\n');
}

/** From 22.1, Node can keep the compiled code of what is loaded afterwards. */
const programLauncher = (name: string): string => `#!/usr/bin/env node
require('node:module').enableCompileCache?.();
require('../bundle.js')['cli/${name}']();
`;

async function bundle(): Promise<void> {
  // esbuild runs a module that is required in a function, and all that it imports, only when that function is called.
  // So the command line never loads cdk8s, and `check` never runs zod.
  const entries = ['index', ...PROGRAMS.map((name) => `cli/${name}`)].map(
    (name) => `exports['${name}'] = () => require('./src/${name}');`,
  );
  const { metafile } = await build({
    absWorkingDir: root,
    stdin: { contents: entries.join('\n'), resolveDir: root },
    outfile: join(lib, 'bundle.js'),
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    banner: { js: "'use strict';" },
    bundle: true,
    // Few runs need the dependencies. Every other package goes into the bundle, which loads faster than its many files.
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    supported: { 'dynamic-import': false },
    metafile: true,
  });
  writeFileSync(join(lib, 'LICENSES.txt'), licencesOf(metafile));
  writeFileSync(join(lib, 'index.js'), await libraryLauncher());
  mkdirSync(join(lib, 'cli'), { recursive: true });
  for (const name of PROGRAMS) writeFileSync(join(lib, 'cli', `${name}.js`), programLauncher(name), { mode: 0o755 });
}

async function main(): Promise<void> {
  rmSync(lib, { recursive: true, force: true });
  const tsc = [require.resolve('typescript/bin/tsc'), '--project', join(root, 'tsconfig.build.json')];
  const compiled = once(spawn(process.execPath, tsc, { stdio: 'inherit' }), 'exit');
  // Loaded here, so that it reads the sources while tsc runs.
  const { joinDeclarations, PARTS } = await import('./declarations');
  const [status] = await compiled;
  if (status !== 0) process.exit(1);
  writeFileSync(join(lib, 'index.d.ts'), await joinDeclarations());
  rmSync(PARTS, { recursive: true });
  await bundle();
}

void main();
