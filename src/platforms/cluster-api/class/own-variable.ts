/** A class's own proxy variable, which the prop `variable` describes. */
import { annotationItems, createInventory, fieldAt, type Inventory, type Manifest } from '../../../core/documents';
import { listAt, namedItem, unique, valueAt } from '../../../core/values';
import type { ProxySetting, Route } from '../../../model';
import { NODE_CLIENTS, readList } from '../../../model/reading';
import { CLUSTER } from '../../shared/cluster-api';
import { pathIn, scopesOf, shapeOf, SHAPES, TOPOLOGY, type VariablePath, VARIABLES } from '../vks/classes';
import { classOf, PATCHES, templatesOf } from './classes';

/** Its items are `url=httpProxy.url`, `httpsUrl=`, `entries=` and `list=array`. With `noProxy=` it would look like a list. */
export const VARIABLE_ANNOTATION = 'cdk8s-noproxy/variable';

export interface OwnVariable extends Readonly<Record<'url' | 'httpsUrl' | 'noProxy', VariablePath>> {
  readonly isArray: boolean;
}

export function ownVariableOf(cluster: Manifest): OwnVariable | undefined {
  const items = annotationItems(cluster, VARIABLE_ANNOTATION).map(({ value }) => value.split(/[=.]/));
  const pathOf = (key: string): VariablePath | undefined => {
    const [, name, ...inner] = items.find(([own]) => own === key) ?? [];
    return name ? [name, ...inner] : undefined;
  };
  const [url, httpsUrl = url, noProxy, list] = ['url', 'httpsUrl', 'entries', 'list'].map(pathOf);
  return url && httpsUrl && noProxy && { url, httpsUrl, noProxy, isArray: list?.[0] === 'array' };
}

/** The cluster's value, and that of each pool which overrides the list. */
export function readOwnVariable(cluster: Manifest, own: OwnVariable, routes: readonly Route[]): ProxySetting[] {
  return scopesOf(cluster).flatMap(({ pool, path: scope }): ProxySetting[] => {
    const path = pathIn(cluster, scope, own.noProxy);
    if (!path) return [];
    const [httpProxy, httpsProxy] = [own.url, own.httpsUrl].map((url) => {
      const at = pathIn(cluster, scope, url) ?? pathIn(cluster, VARIABLES, url);
      return at && fieldAt(cluster, at);
    });
    const [id, label] = [`${pool} variable`, `${pool ? `${pool}'s ` : ''}${own.url[0]}`];
    const noProxy = readList(cluster, path, own.isArray, own.noProxy.join('.'));
    const about = { id, label, place: noProxy.place, clients: NODE_CLIENTS, routes, platformEntries: [] };
    return httpProxy || httpsProxy ? [{ ...about, httpProxy, httpsProxy, noProxy }] : [];
  });
}

/** The classes of VKS, TKG and Nutanix leave their work to extensions, and are known by their variables instead. */
export function hasOwnClass(cluster: Manifest, inventory: Inventory): boolean {
  if (valueAt(cluster, TOPOLOGY) === undefined || shapeOf(cluster)) return false;
  if (ownVariableOf(cluster)) return true;
  const owner = classOf(cluster, inventory);
  const hasKnownShape = Object.values(SHAPES).some(({ proxy, keys: [http, https] }) =>
    [http, https].some((key) => valueAt(cluster, pathIn(cluster, VARIABLES, [...proxy, key]) ?? ['', ''])),
  );
  const isExtended = listAt(owner, PATCHES).some((patch) => valueAt(patch, ['external']));
  return owner !== undefined && !hasKnownShape && !(isExtended && namedItem(cluster, VARIABLES, 'vmClass'));
}

/** The classes, with their templates, that the Clusters among some objects lack and `others` has. */
export function classesLackedBy(objects: readonly Manifest[], others: () => Inventory): Manifest[] {
  const own = createInventory(objects);
  const lacked = own.ofType(CLUSTER).flatMap((cluster) => {
    const isLacking = valueAt(cluster, TOPOLOGY) && !classOf(cluster, own) && hasOwnClass(cluster, others());
    const owner = isLacking ? classOf(cluster, others()) : undefined;
    return owner ? [owner, ...templatesOf(owner, others(), cluster).map(({ template }) => template)] : [];
  });
  return unique(lacked).filter((each): each is Manifest => each !== undefined && !objects.includes(each));
}
