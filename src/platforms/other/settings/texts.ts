/** The settings in texts: whole files, and the strings of a document. */
import { posix } from 'node:path';
import { type Field, partOf } from '../../../core/documents';
import { dialectOf, mentionsProxy } from '../../../core/environment';
import { formatPath, groupBy, pushTo } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { readJavaProperties } from '../../../model/reading';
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
  const options = readJavaProperties([{ ...text, value: live.replace(/(?<=[A-Za-z]=)(?=-D)/g, ' ') }]);
  return javaSettings(new Map([...options, ...inFile]), label, text.place);
}

/** Gathers the texts of one object, as one service may have several. */
export class Texts {
  private readonly found: DetectedSetting[] = [];
  private readonly hostFiles = new Map<string, HostFile[]>();

  /** `isGenerated`: Kustomize makes a ConfigMap of each text. */
  constructor(private readonly isGenerated = false) {}

  addFile(file: HostFile, label: string): void {
    const { name, text } = file;
    this.found.push(...javaIn(file, label));
    const dialect = this.isGenerated ? 'env' : dialectOf(name, text.value);
    if (dialect === 'shell' || (!dialect && name === '' && /=|--/.test(text.value)))
      this.addScript([text], label, 0, name || undefined);
    else this.addHostFile(file, dialect);
  }

  addCommands(commands: readonly Field[], label: string): void {
    if (commands[0]) this.found.push(...javaSettings(readJavaProperties(commands), label, commands[0].place));
    this.addScript(commands, label, 0);
  }

  settings(): DetectedSetting[] {
    return [...this.found, ...[...this.hostFiles.values()].flatMap((files) => hostSettings(files, this.isGenerated))];
  }

  private addHostFile(file: HostFile, dialect: string | undefined): void {
    if (dialect === 'unit' || dialect === 'env')
      pushTo(this.hostFiles, serviceOf(file.name) ?? (file.name || formatPath(file.text.place.path)), file);
  }

  private addScript(texts: readonly Field[], label: string, level: number, file?: string): void {
    const [settings, written] = readScript(texts, label, file);
    for (const setting of settings) this.found.push(setting);
    const own = written.filter(({ name, text }) => level < MAX_LEVELS && name !== '' && mentionsProxy(text.value));
    // What is echoed into a profile line by line is one script.
    const scripts = own.filter(({ name, text }) => dialectOf(name, text.value) === 'shell');
    for (const [name, pieces] of groupBy(scripts, (each) => each.name)) {
      const inner = pieces.map(({ text, isDerived }) =>
        isDerived ? { ...text, place: { ...text.place, encoded: true } } : text,
      );
      this.addScript(inner, posix.basename(name), level + 1, name);
    }
    for (const each of own) this.addHostFile(each, dialectOf(each.name, each.text.value));
  }
}
