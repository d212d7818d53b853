/** `init`: from a template and the answers to a project's files. */
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isatty } from 'node:tty';
import { create } from 'tar';
import { CaBundle } from '../core/certificates';
import { InputError, series, shellQuoted } from '../core/values';
import { createFiles, holdingSignals, writingTo } from '../files/atomic';
import { EXIT, note } from '../terminal';
import { PACKAGE, PACKAGE_ROOT } from '../terminal/package-info';
import { type Answers, type Flags, gatherAnswers } from './answers';
import { FLEET_KINDS, type QuestionKey, type TemplateName } from './questions';

type Options = Flags & { readonly yes?: boolean; readonly kind?: TemplateName };

const TARBALL = `vendor/${PACKAGE.name}-${PACKAGE.version}.tgz`;
const OTHER_FOLDER = 'Name another folder.';
const CA_FILE = 'proxy-ca.pem';

/**
 * `{{key}}` is an answer as a literal, and `{{=key}}` as it is. A line that needs an answer that was left out is dropped,
 * and `{{?key}}` does only that. `{{?key=value}}` keeps its line only for that answer.
 * `{{@package}}` is the version of a package that this one is tested with.
 */
function render(text: string, answers: Answers, comment: string): string {
  const lines = text.split('\n').flatMap((line) => {
    let [isKept, isExample] = [true, false];
    const filled = line.replace(/\{\{([=?]?)(\w+)(?:=(\w+))?\}\}/g, (_, mode, key: QuestionKey, wanted?: string) => {
      const answer = answers[key];
      isKept &&= answer !== undefined && (wanted === undefined || answer.value === wanted);
      isExample ||= mode === '' && answer?.isExample === true;
      if (!answer || mode) return mode === '=' ? String(answer?.value ?? '') : '';
      // Right in TypeScript and in YAML alike: a checked answer holds no quote or backslash.
      const { value } = answer;
      return typeof value === 'string' ? `'${value}'` : `[${value.map((item) => `'${item}'`).join(', ')}]`;
    });
    return !isKept ? [] : isExample ? `${filled} ${comment} EXAMPLE` : filled;
  });
  const versions: Record<string, string> = { ...PACKAGE.devDependencies, [PACKAGE.name]: `file:${TARBALL}` };
  return lines.join('\n').replace(/\{\{@([\w@/-]+)\}\}/g, (_, name: string) => versions[name] ?? '*');
}

/** The package is in no registry, so a starter carries the copy that made it. */
function packSelf(): Buffer {
  const staging = fs.mkdtempSync(join(tmpdir(), 'cdk8s-noproxy-'));
  try {
    for (const name of [...PACKAGE.files, 'LICENSE', 'README.md'])
      fs.cpSync(join(PACKAGE_ROOT, name), join(staging, 'package', name), { recursive: true });
    const { scripts, ...packageJson } = PACKAGE;
    fs.writeFileSync(join(staging, 'package', 'package.json'), JSON.stringify(packageJson, null, 2));
    const file = join(staging, 'package.tgz');
    create({ file, cwd: staging, gzip: true, portable: true, noMtime: true, sync: true }, ['package']);
    return fs.readFileSync(file);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** npm would drop a `.gitignore` from the package, and the templates have no subfolders. */
const RENAMED: Readonly<Record<string, string>> = {
  gitignore: '.gitignore',
  'workflow.yaml': '.github/workflows/proxy.yaml',
};

/** By the name that each gets in the project. `source` is the file that the user edits. */
function templateFiles(template: TemplateName, source: string): Map<string, string> {
  const [language, unused] = source === 'main.ts' ? ['typescript', 'fleet.yaml'] : ['fleet', 'main.ts'];
  const folders = ['common', language, template].map((name) => join(PACKAGE_ROOT, 'templates', name));
  const paths = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => join(folder, name)));
  const files = new Map(paths.map((path) => [RENAMED[basename(path)] ?? basename(path, '.tmpl'), path]));
  files.delete(unused);
  return files;
}

function assertAbsent(folder: string, names: readonly string[]): void {
  if (!fs.existsSync(folder)) return;
  const taken = names.filter((name) => fs.lstatSync(join(folder, name), { throwIfNoEntry: false }));
  if (taken.length > 0)
    throw new InputError(`${folder} already has ${series(taken)}, and init overwrites nothing. Name a new folder.`);
}

function writeProject(folder: string, templates: ReadonlyMap<string, string>, source: string, answers: Answers): void {
  const files = new Map<string, string | Buffer>([[TARBALL, packSelf()]]);
  for (const [name, path] of templates) {
    const text = fs.readFileSync(path, 'utf8').replace('{{source}}', source);
    files.set(name, render(text, answers, name.endsWith('.ts') ? '//' : '#'));
  }
  writingTo(folder, OTHER_FOLDER, () => {
    // The CA may be in the folder already, as the very file that was given.
    const [ca, caPath] = [String(answers.ca?.value), join(folder, CA_FILE)];
    if (answers.ca && !(fs.existsSync(caPath) && CaBundle.fromFile(caPath).pem === ca)) files.set(CA_FILE, ca);
    assertAbsent(folder, [...files.keys()]);
    createFiles([...files].map(([name, content]) => ({ path: join(folder, name), content })));
  });
}

export async function run(name: TemplateName | 'fleet', folder: string, options: Options): Promise<number> {
  const { yes, kind, ...flags } = options;
  if (kind && name !== 'fleet')
    throw new InputError(`--kind works only with init fleet. Remove it, or run init fleet --kind ${kind}.`);
  const [template, source] = name === 'fleet' ? [kind ?? FLEET_KINDS[0], 'fleet.yaml'] : [name, 'main.ts'];
  const templates = templateFiles(template, source);
  // Before any question is asked.
  writingTo(folder, OTHER_FOLDER, () => assertAbsent(folder, [...templates.keys(), TARBALL]));
  const answers = await gatherAnswers(template, flags, !yes && isatty(0) && isatty(2));
  await holdingSignals(() => writeProject(folder, templates, source, answers));
  const enter = folder === '.' ? '' : `cd ${/^[\w./-]+$/.test(folder) ? folder : shellQuoted(folder)} && `;
  const next = `Replace each value marked EXAMPLE in ${source}, or delete its mark to keep it, then:`;
  note(`Wrote a ${name} project to ${folder}. ${next}\n\n  ${enter}npm install && npm run synth`);
  return EXIT.clean;
}
