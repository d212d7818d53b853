/** Gives each of the user's objects that has changed a new name, where only a new name reaches the machines that run. */

import { parsePem, toPem } from '../core/certificates';
import { createInventory, Diagnostic, notWritten } from '../core/documents';
import { dataKeys, kindOf, Manifest, nameOf, namespaceOf, Place } from '../core/documents/manifest';
import { hideLogins, originOf } from '../core/network';
import { canonicalJson, clone, mapAt, sameJson, setAt, shortHash, stringsIn } from '../core/values';
import { BOOKKEEPING, entriesOf, isLive } from '../model';
import { preventPruning, ProxyRequest, TrustRequest } from '../model/writing';
import { resourceSets } from '../platforms/generators';
import { editDecoded, textsIn } from './takeover/texts';

/** Controllers read these once for each machine, and many of them are immutable. */
const READ_ONCE = /^(ConfigMap|Secret|\w+Template|\w+Config)$/;

/** All but an object's metadata, from before anything is written. */
export type Snapshot = ReadonlyMap<Manifest, string>;

function contentOf({ spec, data, stringData, binaryData }: Manifest): string {
  return JSON.stringify({ spec, data, stringData, binaryData });
}

export function snapshotOf(objects: readonly Manifest[]): Snapshot {
  return new Map(objects.map((object) => [object, contentOf(object)]));
}

/** The order of keys rolls nothing. */
export function hasChanged(before: Snapshot, object: Manifest): boolean {
  const [old = '{}', next] = [before.get(object), contentOf(object)];
  return old !== next && !sameJson(JSON.parse(old), JSON.parse(next));
}

/** The fields that name an object. A reference to a ConfigMap or a Secret seldom says its kind. */
function referencesTo(target: Manifest, objects: readonly Manifest[]): Place[] {
  const [kind, name] = [kindOf(target), nameOf(target)];
  return objects.flatMap((object) =>
    stringsIn(object.spec, ['spec']).flatMap(([path, text]) => {
      if (text !== name || !/^(secretN|n)ame$/.test(String(path.at(-1)))) return [];
      const reference = mapAt(object, path.slice(0, -1));
      const isOfKind = reference.kind === undefined ? target.spec === undefined : reference.kind === kind;
      const namespace = reference.namespace ?? namespaceOf(object);
      return isOfKind && (namespaceOf(target) ?? namespace) === namespace ? { object, path } : [];
    }),
  );
}

/** A hash of a password would give it away. A Secret may hold any, so what is declared stands for its content. */
function hashOf(object: Manifest, request: ProxyRequest | undefined): string {
  const withoutPasswords = (text: string): string => hideLogins(text).replace(/(pass(?:word|wd)\W+)\S+/gi, '$1');
  if (object.kind !== 'Secret') {
    const content = clone(mapAt(object, [object.spec ? 'spec' : 'data']));
    for (const [path, text] of stringsIn(content)) setAt(content, path, editDecoded(text, withoutPasswords));
    return shortHash(canonicalJson(content));
  }
  const certificates = textsIn([object]).flatMap(({ value }) => parsePem(value).certificates);
  const urls = request ? [request.httpProxy, request.httpsProxy].map(originOf) : [];
  const declared = [urls, entriesOf(request?.ownRoutes ?? []).sort(), request?.credentials?.revision];
  return shortHash(certificates.length > 0 ? toPem(certificates) : canonicalJson(declared));
}

function poolsMissing(template: Manifest): Diagnostic {
  const [name, fix] = [nameOf(template), 'Include its MachineDeployments.'];
  const message = `The ${kindOf(template)} ${name} changes, but its pools are not in the input, so no running machine gets the change.`;
  return notWritten(['proxy'], { id: 'pools-missing', data: { name }, message, fix });
}

/** `unused` are the ConfigMaps and Secrets that have lost something old, and that nothing names any more. */
export function deliver(
  before: Snapshot,
  request: ProxyRequest | undefined,
  trust: TrustRequest,
): { diagnostics: Diagnostic[]; unused: Manifest[] } {
  const objects = [...before.keys()];
  const credentials = request?.credentials;
  const fixed = [trust.trustedCaName, trust.existingCaName, credentials?.kind === 'secret' && credentials.secretName];
  const [diagnostics, unused] = [[] as Diagnostic[], [] as Manifest[]];
  // A new name would not make a set apply its objects again.
  const applied = resourceSets.allHolders(createInventory(objects));
  const left = new Set(objects.filter((object) => READ_ONCE.test(kindOf(object)) && !applied.includes(object)));
  // A template may name a Secret, so data comes first.
  const next = (): Manifest | undefined => {
    const changed = [...left].filter((object) => hasChanged(before, object));
    return changed.find(({ spec }) => !spec) ?? changed[0];
  };
  for (let object = next(); object; object = next()) {
    left.delete(object);
    const [old, references] = [nameOf(object), referencesTo(object, objects)];
    if (references.length === 0 && object.spec && isLive(object)) diagnostics.push(poolsMissing(object));
    const wasNamed = [...before.values()].some((content) => content.includes(`ame":"${old}"`));
    if (references.length === 0 && !object.spec && (wasNamed || dataKeys(object).length === 0)) unused.push(object);
    if (references.length === 0 || (!object.spec && fixed.includes(old))) continue;

    const name = `${old.replace(/-[0-9a-f]{8}$/, '').slice(0, 244)}-${hashOf(object, request)}`;
    setAt(object, ['metadata', 'name'], name);
    for (const key of BOOKKEEPING) delete mapAt(object, ['metadata'])[key];
    if (trust.preventPruning) preventPruning(object, true);
    for (const { object: owner, path } of references) {
      setAt(owner, path, name);
      // In a dump these tie a reference to the old object, and a pool to the old user data.
      for (const key of ['uid', 'resourceVersion']) delete mapAt(owner, path.slice(0, -1))[key];
      if (path.at(-2) === 'configRef') delete mapAt(owner, path.slice(0, -2)).dataSecretName;
    }
  }
  return { diagnostics, unused };
}
