/** Which strings of an object are known to hold no secret. */
import { kindOf, type Manifest } from '../../core/documents';
import { isMap, loadYaml, type Path, rangesOfDocuments, stringAt, stringsIn } from '../../core/values';
import { fileNameOf, storedText } from '../../reading';
import { isHarmlessFile, isHarmlessScript } from './lines';
import { isCertificates, isHarmlessValue, isProse, namesSecret } from './values';

/** Under these keys an API takes whatever it is given. */
const FREE_FORM =
  /^(\w*extraArgs|extraEnvs|env|args|command|variables|annotations|data|binaryData|customVMXKeys|extraConfig|\w*userData|ignition|contents?)$/i;

/** The annotations of Kubernetes, of the platforms and of GitOps tools. */
const KNOWN_ANNOTATION =
  /^[\w.-]*\b(k8s\.io|kubernetes\.io|openshift\.io|vmware\.com|argoproj\.io|fluxcd\.io|helm\.sh)\//;

/** The kinds that a node file or a pool's ConfigMap may hold, and whose strings are then judged one by one. */
const INNER_KINDS =
  /^(Pod|Policy|KubeletConfiguration|KubeProxyConfiguration|MachineConfig|KubeletConfig|ContainerRuntimeConfig|Image(ContentSourcePolicy|DigestMirrorSet|TagMirrorSet))$/;

const MAX_NESTING = 3;

function holdsHarmlessObjects(text: string, depth: number): boolean {
  if (depth >= MAX_NESTING || !/^kind:|"kind"/m.test(text)) return false;
  // The parser drops comments and the first of two equal keys, which would then go unjudged.
  if (!(text.match(/(?<!\S)#.*/g) ?? []).every((comment) => isProse(comment.replace(/^[#!]+/, '')))) return false;
  try {
    return rangesOfDocuments(text)
      .map(([start, end]) => loadYaml(text.slice(start, end), { uniqueKeys: true }))
      .filter((object) => object != null)
      .every(
        (object) =>
          isMap(object) &&
          INNER_KINDS.test(kindOf(object)) &&
          stringsIn(object).every(([path, inner]) => isHarmlessAt(object, path, inner, depth + 1)),
      );
  } catch {
    return false;
  }
}

/** What says what a string is: its key, or the `name` beside a `value`. */
export function nameAt(object: Manifest, path: Path): string {
  const beside = path.at(-1) === 'value' ? stringAt(object, [...path.slice(0, -1), 'name']) : undefined;
  return beside ?? String(path.findLast((key) => typeof key === 'string') ?? '');
}

export function isFreeForm(path: Path): boolean {
  const isKnown = path.at(-2) === 'annotations' && KNOWN_ANNOTATION.test(String(path.at(-1)));
  return !isKnown && path.some((key) => FREE_FORM.test(String(key)) || /Commands$/.test(String(key)));
}

/** `text` is the string at `path`. */
export function isHarmlessAt(object: Manifest, path: Path, text: string, depth = 0): boolean {
  const name = nameAt(object, path);
  if (/Commands$/.test(name)) return isHarmlessScript(text);
  if (name.startsWith('cdk8s-noproxy/')) return !text.includes('@');
  const isFile = /^contents?$/.test(name) || /^(data|binaryData)$/.test(String(path[0])) || /\n|^data:/.test(text);
  if (isFile) {
    const content = storedText(object, path)?.value;
    if (content === undefined) return false;
    return (
      isCertificates(content) ||
      isHarmlessFile(content, fileNameOf({ object, path })) ||
      holdsHarmlessObjects(content, depth)
    );
  }
  // A reference names a Secret and its key, and a taint or a selector has a key too.
  const refers =
    /^(name|namespace|key)$/.test(name) &&
    path.some((key) => /Ref$|^secret$|^(taints|tolerations|matchExpressions)$/.test(String(key)));
  const isName =
    refers ||
    (/(name|class|type|id)$/i.test(name) && !namesSecret(name)) ||
    path.at(-2) === 'labels' ||
    path.at(-2) === 'matchLabels';
  if (isName && /^[\w./-]*$/.test(text) && !path.some((key) => /^credentials?$/i.test(String(key)) && isFreeForm(path)))
    return true;
  if (isFreeForm(path)) {
    const within = path.slice(path.findIndex((key) => FREE_FORM.test(String(key))));
    const secret = within.map((_, index) => nameAt(object, path.slice(0, path.length - index))).find(namesSecret);
    return isHarmlessValue(secret ?? name, text);
  }
  // A typed field holds a secret only where its name says so, or within a URL or a document.
  return namesSecret(name) || /[@?={]/.test(text) ? isHarmlessValue(name, text) : true;
}
