/** The settings in texts: whole files, and the strings of a document. */
import { posix } from 'node:path';
import { type Field, partOf } from '../../../core/documents';
import { dialectOf, mentionsProxy } from '../../../core/environment';
import { formatPath, groupBy, pushTo } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { javaSettings } from './group';
import { type HostFile, hostSettings, serviceOf } from './host-files';
import { readScript } from './scripts';

/** A script may write a script. */
const MAX_LEVELS = 3;

function javaIn({ name, text }: HostFile, label: string): DetectedSetting[] {
  if (!text.value.includes('.proxyHost')) return [];
  const lines = text.value.matchAll(/^[ \t]*(?:systemProp\.)?(https?\.\w+)[ \t]*=(.*)$/gm);
  const inFile = name.endsWith('.properties')
    ? Array.from(lines, ([source, key = '', value = '']) => [key, partOf(text, value.trim(), source.trim())] as const)
    : [];
  // Comments become spaces, so that no offset moves.
  const live = text.value.replace(/^[ \t]*#.*/gm, (line) => ' '.repeat(line.length));
  return javaSettings([{ ...text, value: live.replace(/(?<=[A-Za-z]=)(?=-D)/g, ' ') }], label, new Map(inFile));
}

function textOf({ text, isDerived }: HostFile): Field {
  return isDerived ? { ...text, place: { ...text.place, encoded: true } } : text;
}

/** A file, or the commands of a list, which run as one script. */
export type Text = { readonly label: string } & (HostFile | { readonly commands: readonly Field[] });

/** The texts of one object are read together, as one service may have several. `isGenerated`: each becomes a ConfigMap. */
export function settingsInTexts(texts: readonly Text[], isGenerated = false): DetectedSetting[] {
  const byService = new Map<string, HostFile[]>();
  const addHostFile = (file: HostFile, dialect: string | undefined): void => {
    if (dialect === 'unit' || dialect === 'env')
      pushTo(byService, serviceOf(file.name) ?? (file.name || formatPath(file.text.place.path)), file);
  };
  const inScript = (pieces: readonly Field[], label: string, level = 0, file?: string): DetectedSetting[] => {
    const [settings, written] = readScript(pieces, label, file);
    const own = written.filter(({ name, text }) => level < MAX_LEVELS && name !== '' && mentionsProxy(text.value));
    // What is echoed into a profile line by line is one script.
    const scripts = own.filter(({ name, text }) => dialectOf(name, text.value) === 'shell');
    const inner = [...groupBy(scripts, ({ name }) => name)].flatMap(([name, files]) =>
      inScript(files.map(textOf), posix.basename(name), level + 1, name),
    );
    for (const each of own) addHostFile(each, dialectOf(each.name, each.text.value));
    return [...settings, ...inner];
  };
  const found = texts.flatMap(({ label, ...each }) => {
    if ('commands' in each) return [...javaSettings(each.commands, label), ...inScript(each.commands, label)];
    const { name, text } = each;
    const dialect = isGenerated ? 'env' : dialectOf(name, text.value);
    const isScript = dialect === 'shell' || (!dialect && name === '' && /=|--/.test(text.value));
    addHostFile(each, dialect);
    return [...javaIn(each, label), ...(isScript ? inScript([text], label, 0, name || undefined) : [])];
  });
  return [...found, ...[...byService.values()].flatMap((files) => hostSettings(files, isGenerated))];
}
