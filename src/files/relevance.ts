/** Which of the files that a walk finds are worth parsing. Most of a repository has nothing to do with a proxy. */
import { sep } from 'node:path';
import { KUSTOMIZATION } from '../audit/nesting/kustomize';
import { type Diagnostic, INJECT_NAMESPACE } from '../core/documents';
import { dialectOf, mentionsProxy } from '../core/environment';
import { hasUnmarkedUtf16, memoize, words } from '../core/values';
import { NEIGHBOUR_FILES, NEIGHBOUR_LINES, PLATFORMS } from '../platforms';
import { cannotRead, piecesOfFile } from './disk';
import { FILE_FORMATS } from './formats';
import { unreadableAt } from './source';
import type { WalkedFile } from './walk';
import { READ_GROUPS, yaml } from './yaml';

/** Prose, programs, records and pictures. They may speak of a proxy, but nothing takes its settings from them. */
const NO_SETTINGS_ENDINGS =
  words(`md mdx markdown rst adoc asciidoc txt tex html? css pdf go py js mjs cjs jsx tsx? java
  kt scala rb rs c h cc cpp cs php proto ipynb log out lock sum patch diff snap map sarif csv svg png jpe?g gif ico drawio
  gz tgz zip jar orig bak swp`).join('|');
const NO_SETTINGS = new RegExp(
  `\\.(${NO_SETTINGS_ENDINGS})$|(^|[\\\\/])(README|CHANGELOG|LICENSE)$|-lock\\.(json|yaml)$`,
  'i',
);

const isReadGroup = memoize((group) => READ_GROUPS.some((own) => own.includes('.') && group.endsWith(own)));

/** Each starts a line, which is many times quicker to look for. The last is a fleet file's. */
const COMPANION_LINE = new RegExp(
  `\\n(?:${[...PLATFORMS.flatMap(({ companions }) => companions?.source ?? []), NEIGHBOUR_LINES, '"?clusters"?:'].join('|')})`,
);

const COMPANION_FILES = [
  KUSTOMIZATION,
  ...NEIGHBOUR_FILES,
  ...PLATFORMS.flatMap(({ companionFiles }) => companionFiles ?? []),
];
const COMPANION_FILE = new RegExp(COMPANION_FILES.map(({ source }) => source).join('|'));

/** A pod may get only the CA, where its proxy is transparent or is injected later. */
const USES_CA =
  /SSL_CERT_|_CA_BUNDLE|_CA_CERTS|GIT_SSL_CA|PIP_CERT|mountPath"?: *["']?\/(etc\/(ssl|pki)|usr\/.*ca-certificates)/;

/** The objects that are referred to by name, and the references to the first two of them. */
const REFERRED_TO = /kind"?: *["']?(ConfigMap|Secret|Service|\w*RoleBinding|ServiceAccount)\b/;
const HOLDER = /kind"?: *["']?(ConfigMap|Secret)\b/;
const REFERS = /(configMap|secret)(Key)?Ref\b/;

/** The names that a text gives or uses, with the first label of each host. */
function namesIn(text: string): string[] {
  const names: string[] = [];
  const pattern = /(?:ame"?: *["']?|\/\/)(([\w-]+)[\w.-]*)/g;
  for (let match; (match = pattern.exec(text));)
    names.push(match[1] ?? '', ...(match[1] === match[2] ? [] : [match[2] ?? '']));
  return names;
}

/** A manifest without a proxy, which is read only if it shares a name with one that is. */
interface Candidate {
  readonly file: WalkedFile;
  /** Joined, as a part of a string would keep all of it in memory. */
  readonly names: string;
  readonly isReferredTo: boolean;
  readonly refers: boolean;
  readonly hasPods: boolean;
}

function classify(file: WalkedFile, keepsManifests: boolean): WalkedFile | Candidate | undefined {
  const isKnown = FILE_FORMATS.some(({ files }) => files.test(file.path));
  let isCompanion = COMPANION_FILE.test(sep === '/' ? file.path : file.path.replaceAll(sep, '/'));
  let [isReferredTo, refers, hasPods, names] = [false, false, false, ''];
  for (const text of piecesOfFile(file.path)) {
    if (mentionsProxy(text)) return file;
    // It is kept only to be refused by name.
    if (hasUnmarkedUtf16(text) && ((isKnown && keepsManifests) || mentionsProxy(text.replaceAll('\0', ''))))
      return file;
    if (!isKnown && !yaml.claims?.(file.path, text)) continue;
    // A cluster's other objects, and what a platform asks for.
    isCompanion ||= [...text.matchAll(/apiVersion"?: *["']?([\w.-]+)\//g)].some(([, group = '']) => isReadGroup(group));
    isCompanion ||= COMPANION_LINE.test(`\n${text}`) || (keepsManifests && text.includes('apiVersion'));
    isReferredTo ||= REFERRED_TO.test(text);
    refers ||= REFERS.test(text);
    hasPods ||= /containers"?:/.test(text);
    isCompanion ||= hasPods && USES_CA.test(text);
    if ((isReferredTo || refers) && names.length < 1 << 18) names = [names, ...namesIn(text)].join(' ');
  }
  if (isCompanion) return { ...file, isIncidental: true };
  return names === '' && !hasPods ? undefined : { file, names, isReferredTo, refers, hasPods };
}

/** The files to read, and a function that gives the further ones that some texts need, each once. */
type Selection = [files: WalkedFile[], neededBy: (texts: readonly string[]) => WalkedFile[]];

/** `keepsManifests`: also those that have nothing to do with a proxy. */
export function selectRelevantFiles(walked: WalkedFile[], keepsManifests: boolean, faults: Diagnostic[]): Selection {
  const files: WalkedFile[] = [];
  const candidates = new Set<Candidate>();
  for (const file of walked) {
    if (file.inFolder && NO_SETTINGS.test(file.path)) continue;
    try {
      const found = file.inFolder ? classify(file, keepsManifests) : file;
      if (found && 'file' in found) candidates.add(found);
      else if (found) files.push(found);
    } catch (error) {
      if (FILE_FORMATS.some((format) => format.files.test(file.path)) || dialectOf(file.path, ''))
        faults.push(unreadableAt(file.path, cannotRead(error)));
    }
  }
  const neededBy = (texts: readonly string[]): WalkedFile[] => {
    if (candidates.size === 0 || texts.length === 0) return [];
    const used = new Set(['kubernetes', ...texts.flatMap(namesIn)]);
    const held = new Set(texts.filter((text) => HOLDER.test(text) && mentionsProxy(text)).flatMap(namesIn));
    // An admission policy concerns workloads and Services that mention no proxy.
    const hasPolicy = texts.some((text) => text.includes(INJECT_NAMESPACE));
    const needed = [...candidates].filter(
      ({ names, isReferredTo, refers, hasPods }) =>
        (hasPolicy && (hasPods || isReferredTo)) ||
        names.split(' ').some((name) => (isReferredTo && used.has(name)) || (refers && held.has(name))),
    );
    for (const each of needed) candidates.delete(each);
    return needed.map(({ file }) => ({ ...file, isIncidental: true }));
  };
  return [files, neededBy];
}
