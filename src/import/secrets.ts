/**
 * Keeps secrets out of the files for Git. A proxy's password becomes a mark that `synth` fills in from the environment.
 * Any other string stays only if it is known to be harmless, and else moves into a private file.
 */
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { dataKeys, dataOf, formatRef, type Manifest, refOf } from '../core/documents';
import { hasPassword, isToken, splitProxyUrl } from '../core/network';
import { countBelow, formatPath, hasPlaceholder, type Json, type Path, replacePlaceholders } from '../core/values';
import { isFreeForm, isHarmlessAt, isSecretNonString, nameAt } from '../files/harmless/objects';
import { isCertificates } from '../files/harmless/values';
import { mapValues, markFor, PRIVATE_VALUE, privateMarkFor, SPELLINGS } from '../fleet/marks';
import { fileNameOf } from '../model/reading';

/** A text that is kept out of Git. */
interface PrivateText {
  /** Within the private folder. */
  readonly file: string;
  readonly text: string;
  /** The object and the field that it stood in. */
  readonly from: string;
}

/** A shorter password may be any ordinary word. */
const MIN_RECOGNISABLE = 6;

export class Secrets {
  /** By the name of each variable, what it must hold. */
  readonly variables = new Map<string, string>();
  readonly privateTexts: PrivateText[] = [];
  /** By each password or login, the name of its variable. */
  private readonly names = new Map<string, string>();
  /** By each spelling of a login with its `@`, what takes its place. */
  private readonly marked = new Map<string, string>();

  private variableFor(value: string, stem: string, description: string): string {
    const name = this.names.get(value) ?? (this.variables.has(stem) ? `${stem}_${this.variables.size + 1}` : stem);
    this.names.set(value, name);
    if (!this.variables.has(name)) this.variables.set(name, description);
    return name;
  }

  /** The fleet file's `credentials` for the login of a proxy's URL, which `withMarks` then replaces wherever it stands. */
  credentialsFor(url: string, owner: string): Json | undefined {
    const { userinfo } = splitProxyUrl(url);
    if (!userinfo) return undefined;
    if (!hasPassword(url) && (hasPlaceholder(userinfo) || /^[A-Z_]+$/.test(userinfo))) return { placeholder: userinfo };
    const [, user = '', written = ''] = /^([^:]+):(.+)$/s.exec(userinfo) ?? [];
    const typed = unescape(written);
    const spellingOf = (text: string): string | undefined =>
      Object.keys(SPELLINGS).find((name) => SPELLINGS[name]?.(typed) === text);
    if (!user || isToken(user) || hasPlaceholder(user) || !spellingOf(written)) {
      const description = `everything before the @ in the proxy's URL of ${owner}`;
      const loginEnv = this.variableFor(userinfo, 'PROXY_LOGIN', description);
      this.marked.set(`${userinfo}@`, `${markFor(loginEnv, 'typed')}@`);
      return { loginEnv };
    }
    const description = `the proxy's password of ${owner}, as you would type it`;
    const passwordEnv = this.variableFor(typed, 'PROXY_PASSWORD', description);
    // A drop-in doubles each %.
    for (const spell of [(text: string) => text, (text: string) => text.replaceAll('%', '%%')]) {
      const spelling = spellingOf(spell(written));
      if (spelling) this.marked.set(`${spell(userinfo)}@`, `${spell(user)}:${markFor(passwordEnv, spelling)}@`);
    }
    return { username: unescape(user), passwordEnv };
  }

  withMarks(objects: readonly Manifest[]): Manifest[] {
    const mark = (value: unknown): string | undefined =>
      typeof value === 'string' && value.includes('@')
        ? [...this.marked].reduce((rest, [login, next]) => rest.split(login).join(next), value)
        : undefined;
    return objects.map((object) => mapValues(object, mark) as Manifest);
  }

  private isSecret(object: Manifest, path: Path, text: string): boolean {
    const repeats = (secret: string): boolean => secret.length >= MIN_RECOGNISABLE && text.includes(secret);
    if (text.startsWith('<private:') || (isFreeForm(path) && [...this.names.keys()].some(repeats))) return true;
    return !isHarmlessAt(object, path, text);
  }

  /** `folder` is the cluster's, within the private folder. `flagged` are the texts that a scanner takes for secret. */
  takeOut(objects: readonly Manifest[], folder: string, flagged: ReadonlySet<string>): Manifest[] {
    const files = new Map<string, string>();
    const keep = (object: Manifest, path: Path, text: string, ending = ''): string => {
      const name = posix.basename(fileNameOf({ object, path }) || nameAt(object, path)).replace(/[^\w.-]/g, '-');
      const known = files.get(text + ending);
      const file = known ?? `${folder}/${files.size + 1}-${name.slice(0, 80).replace(PRIVATE_VALUE, '.json')}${ending}`;
      if (!known) this.privateTexts.push({ file, text, from: `${formatRef(refOf(object))}, ${formatPath(path)}` });
      files.set(text + ending, file);
      return privateMarkFor(file);
    };
    const markOf = (object: Manifest, path: Path, value: unknown): string | undefined => {
      if (typeof value === 'string')
        return flagged.has(value) || this.isSecret(object, path, value) ? keep(object, path, value) : undefined;
      if (isSecretNonString(object, path, value)) return keep(object, path, JSON.stringify(value), PRIVATE_VALUE);
      return undefined;
    };
    return objects.map((object) => mapValues(object, (value, path) => markOf(object, path, value)) as Manifest);
  }
}

/** A second look at what is about to go into Git: the texts in which secretlint's recommended rules find a secret. */
export async function flaggedAmong(texts: readonly string[]): Promise<Set<string>> {
  const { lintSource } = await import('@secretlint/core');
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  // A login whose password is a placeholder would look like any other.
  const parts = texts.map((text) => `${replacePlaceholders(text, '\0').replace(/[^\s/]*\0@|\0/g, '')}\n`);
  let end = 0;
  const ends = parts.map(({ length }) => (end += length));
  // No comment in the input may switch a rule off.
  const scanning = rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content: parts.join(''), filePath: 'manifests.yaml', contentType: 'text' },
    options: { config: { rules: scanning }, noPhysicFilePath: true },
  });
  return new Set(messages.flatMap(({ range: [start] }) => texts[countBelow(ends, start + 1)] ?? []));
}

/** Such an object is left out. A Secret that holds only certificates is none. */
export function holdsSecrets(object: Manifest): boolean {
  return object.kind === 'Secret' && !dataKeys(object).every((key) => isCertificates(dataOf(object, key)?.value ?? ''));
}
