/** The settings in texts: whole files, and the strings of a document. */
import { posix } from 'node:path';
import { type Field, partOf } from '../../../core/documents';
import { dialectOf, mentionsProxy } from '../../../core/environment';
import { formatPath, groupBy, pushTo } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { readJavaProperties } from '../../../model/reading';
import { javaSettings } from './group';
import { hostSettings, serviceOf } from './host-files';
import { type HostFile, readScript } from './scripts';

/** A script may write a script. */
const MAX_LEVELS = 3;

function javaIn({ name, text }: HostFile, label: string): DetectedSetting[] {
  if (!text.value.includes('.proxyHost')) return [];
  const lines = text.value.matchAll(/^[ \t]*(?:systemProp\.)?(https?\.\w+)[ \t]*=(.*)$/gm);
  const inFile = name.endsWith('.properties')
    ? Array.from(lines, ([source, key = '', value = '']) => [key, partOf(text, value.trim(), source.trim())] as const)
    : [];
  // Comments become spaces, so that no offset moves.
  const live = {
    ...text,
    value: text.value.replace(/^[ \t]*#.*/gm, (line) => ' '.repeat(line.length)).replace(/(?<=[A-Za-z]=)(?=-D)/g, ' '),
  };
  return javaSettings(new Map([...readJavaProperties([live]), ...inFile]), label, text.place);
}

/** Gathers the texts of one object, as one service may have several. */
interface Texts {
  addFile(file: HostFile, label: string): void;
  addCommands(commands: readonly Field[], label: string): void;
  settings(): DetectedSetting[];
}

export function createTexts(isGenerated: boolean): Texts {
  const found: DetectedSetting[] = [];
  const hostFiles = new Map<string, HostFile[]>();
  const addScript = (texts: readonly Field[], label: string, level: number, file?: string): void => {
    const { settings, written } = readScript(texts, label, file);
    for (const setting of settings) found.push(setting);
    // What is echoed into a profile line by line is one script.
    const isScript = ({ name, text }: HostFile): boolean => name !== '' && dialectOf(name, text.value) === 'shell';
    const own = written.filter(({ text }) => level < MAX_LEVELS && mentionsProxy(text.value));
    for (const [name, pieces] of groupBy(own.filter(isScript), (each) => each.name)) {
      const inner = pieces.map(({ text, isDerived }) =>
        isDerived ? { ...text, place: { ...text.place, encoded: true } } : text,
      );
      addScript(inner, posix.basename(name), level + 1, name);
    }
    for (const each of own) if (!isScript(each) && each.name !== '') addHostFile(each);
  };
  const addHostFile = (file: HostFile): boolean => {
    const dialect = isGenerated ? 'env' : dialectOf(file.name, file.text.value);
    const key = serviceOf(file.name) ?? (file.name || formatPath(file.text.place.path));
    if (dialect === 'unit' || dialect === 'env') pushTo(hostFiles, key, file);
    return dialect === 'unit' || dialect === 'env';
  };
  return {
    addFile(file, label) {
      const { name, text } = file;
      found.push(...javaIn(file, label));
      const isShell =
        (dialectOf(name, text.value) ?? (name === '' && /=|--/.test(text.value) ? 'shell' : undefined)) === 'shell';
      if (!addHostFile(file) && isShell) addScript([text], label, 0, name || undefined);
    },
    addCommands(commands, label) {
      if (commands[0]) found.push(...javaSettings(readJavaProperties(commands), label, commands[0].place));
      addScript(commands, label, 0);
    },
    settings: () => [...found, ...[...hostFiles.values()].flatMap((files) => hostSettings(files, isGenerated))],
  };
}
