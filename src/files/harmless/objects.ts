/** Which strings of an object are known to hold no secret. */
import { isObjectName, kindOf, type Manifest } from '../../core/documents';
import { isMap, loadYaml, type Path, rangesOfDocuments, stringAt, stringsIn } from '../../core/values';
import { fileNameOf, storedText } from '../../model/reading';
import { isHarmlessFile, isHarmlessScript } from './lines';
import { isCertificates, isHarmlessValue, isPlainWord, isProse, namesSecret } from './values';

/** Under these keys an API takes whatever it is given. */
const FREE_FORM =
  /^(\w*extra\w+|\w*(env|args|headers|parameters|options|opts)|command|variables|annotations|data|binaryData|customVMXKeys|\w*userData|ignition|contents?)$/i;

/** The annotations of Kubernetes, of the platforms and of GitOps tools. */
const KNOWN_ANNOTATION =
  /^[\w.-]*\b(k8s\.io|kubernetes\.io|openshift\.io|vmware\.com|argoproj\.io|fluxcd\.io|helm\.sh)\//;

/** The kinds that a node file or a pool's ConfigMap may hold, and whose strings are then checked one by one. */
const INNER_KINDS =
  /^(Pod|Policy|KubeletConfiguration|KubeProxyConfiguration|MachineConfig|KubeletConfig|ContainerRuntimeConfig|Image(ContentSourcePolicy|DigestMirrorSet|TagMirrorSet))$/;

const MAX_NESTING = 3;

function holdsHarmlessObjects(text: string, depth: number): boolean {
  if (depth >= MAX_NESTING || !/^kind:|"kind"/m.test(text)) return false;
  // The parser drops comments and the first of two equal keys, which would then go unchecked.
  if (!(text.match(/(?<!\S)#.*/g) ?? []).every((comment) => isProse(comment.replace(/^[#!]+/, '')))) return false;
  try {
    return rangesOfDocuments(text).every(([start, end]) => {
      const object = loadYaml(text.slice(start, end), { uniqueKeys: true });
      if (!isMap(object) || !INNER_KINDS.test(kindOf(object))) return object == null;
      return stringsIn(object).every(([path, inner]) => isHarmlessAt(object, path, inner, depth + 1));
    });
  } catch {
    return false;
  }
}

/** What says what a string is: its key, the `name` beside a `value`, or the flag before an item of a list. */
export function nameAt(object: Manifest, path: Path): string {
  const [key, parent] = [path.at(-1), path.slice(0, -1)];
  const flag = typeof key === 'number' ? stringAt(object, [...parent, key - 1]) : undefined;
  if (flag && /^-[^=\s]+$/.test(flag) && !stringAt(object, path)?.startsWith('-')) return flag;
  const beside = key === 'value' ? stringAt(object, [...parent, 'name']) : undefined;
  return beside ?? String(path.findLast((each) => typeof each === 'string') ?? '');
}

export function isFreeForm(path: Path): boolean {
  return path.some((key) => FREE_FORM.test(String(key)) || /Commands$/.test(String(key)));
}

/** The name that speaks of a secret, among those of a free-form value and of what it lies in. */
function secretNameAt(object: Manifest, path: Path): string | undefined {
  const start = path.findIndex((key) => FREE_FORM.test(String(key)));
  return (start < 0 ? [] : path.slice(start))
    .map((_, depth) => nameAt(object, path.slice(0, path.length - depth)))
    .find(namesSecret);
}

/** Under a name that speaks of a secret, a number or the key of a map may be one too. */
export function isSecretNonString(object: Manifest, path: Path, value: unknown): boolean {
  const isOdd = typeof value === 'number' ? value > 9 : isMap(value) && !Object.keys(value).every(isPlainWord);
  return isOdd && secretNameAt(object, path) !== undefined;
}

/** Both letter cases and digits in one run, as a generated password has them, and not as `Metal3Cluster` does. */
function looksRandom(text: string): boolean {
  return (text.replaceAll('cdk8s', '').match(/[a-z\d]{8,}/gi) ?? []).some(
    (run) => /\d[a-z]/i.test(run) && /[a-z]/.test(run) && /[A-Z]/.test(run) && !/^([A-Z]+[a-z]{3,}\d*)+$/.test(run),
  );
}

/** `text` is the string at `path`. */
export function isHarmlessAt(object: Manifest, path: Path, text: string, depth = 0): boolean {
  const name = nameAt(object, path);
  if (/Commands?$/.test(name)) return isHarmlessScript(text);
  // A class's patch names a variable here, and a file its user and group.
  if (path.at(-2) === 'valueFrom' && name === 'variable' && /^[\w.[\]-]+$/.test(text)) return true;
  if (name === 'owner' && text === 'root:root') return true;
  if (name.startsWith('cdk8s-noproxy/')) return !text.includes('@');
  const isFile = /^contents?$/.test(name) || /^(data|binaryData)$/.test(String(path[0])) || /\n|^data:/.test(text);
  if (isFile) {
    const content = storedText(object, path)?.value;
    if (content === undefined) return false;
    if (isCertificates(content) || isHarmlessFile(content, fileNameOf({ object, path }))) return true;
    return holdsHarmlessObjects(content, depth);
  }
  // A reference names a Secret and its key, and a taint or a selector has a key too.
  const refers =
    /^(name|namespace|key)$/.test(name) &&
    path.some((key) => /Ref$|^secret$|^(taints|tolerations|matchExpressions)$/.test(String(key)));
  if (refers && /^[\w./-]*$/.test(text)) return true;
  const isKnownAnnotation = path.at(-2) === 'annotations' && KNOWN_ANNOTATION.test(name) && !/\s|:\/\//.test(text);
  if (isFreeForm(path) && !isKnownAnnotation) {
    const secret = secretNameAt(object, path);
    const isName = path.at(-1) === 'name' ? /^[\w.-]*$/.test(text) : /(class|type)$/i.test(name) && isObjectName(text);
    return (isName && !secret && !looksRandom(text)) || isHarmlessValue(secret ?? name, text);
  }
  // A kind may have an acronym with a digit, which looks random.
  if (name === 'kind' && /^[A-Z]{2,5}\d([A-Z][a-z]{3,})+$/.test(text)) return true;
  // A typed field holds a secret only where its name or its looks say so, or within a URL or a document.
  return namesSecret(name) || /[@?={]/.test(text) || looksRandom(text) ? isHarmlessValue(name, text) : true;
}
