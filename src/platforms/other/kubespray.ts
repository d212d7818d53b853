/** Kubespray's variables. Other playbooks have the same three for a proxy, so it is told by keys that only it has. */
import type { Diagnostic } from '../../core/documents/diagnostic';
import type { Inventory } from '../../core/documents/inventory';
import { type Field, fieldAt, type Manifest, NO_KIND } from '../../core/documents/manifest';
import { nestingOf } from '../../core/documents/nesting';
import { groupBy, remembered, stringAt, unique, valueAt } from '../../core/values';
import { entriesOf, type ListField, type Topology } from '../../model';
import { type BlockShape, readBlock, readList } from '../../model/reading';
import { endpointRoutes, networksIn, nodeRoutes, runtimeRoutes } from '../shared/hosts';
import type { Row } from './row';

const OWN_KEY =
  /(additional_no_proxy|no_proxy_exclude_workers|kube_(service_addresses|pods_subnet|network_plugin|version)|loadbalancer_apiserver|apiserver_loadbalancer_domain_name)/;

const BLOCK: BlockShape = {
  keys: ['http_proxy', 'https_proxy', 'no_proxy'],
  sequence: false,
  percentHazard: "Kubespray does not double the % in the runtime's drop-in, so systemd may drop the variable",
};

/** The files of an object's inventory that have Kubespray's own keys. */
function otherFiles(object: Manifest, inventory: Inventory): Manifest[] {
  const hasOwnKeys = (each: Manifest): boolean => Object.keys(each).some((key) => key.search(OWN_KEY) === 0);
  const folderOf = (each: Manifest): string | undefined =>
    /^(.*?)\b(group|host)_vars[\\/]/.exec(inventory.sourceOf(each).file ?? '')?.[1];
  const folder = folderOf(object);
  const all = folder === undefined ? inventory.beside(NO_KIND, object) : inventory.ofType(NO_KIND);
  const own = remembered(all, 'kubespray', () => groupBy(all.filter(hasOwnKeys), folderOf));
  return own.get(folder) ?? [];
}

function ignoredList({ label, place }: ListField): Diagnostic {
  const message = `no_proxy is defined, so Kubespray ignores ${label} and does not add the cluster's own addresses.`;
  const fix = 'Move the entries of no_proxy into additional_no_proxy, and remove no_proxy.';
  const data = { variable: label };
  return { rule: 'incomplete-proxy', id: 'additional-list-ignored', data, severity: 'warning', message, fix, place };
}

/** roles/network_facts derives the whole list, but only while no_proxy is not defined at all. */
function readVariableFile(object: Manifest, inventory: Inventory): Topology | undefined {
  if (nestingOf(object) || !(stringAt(object, ['http_proxy']) ?? stringAt(object, ['https_proxy']))) return undefined;
  const others = otherFiles(object, inventory);
  if (others.length === 0) return undefined;
  // Another file with a proxy is another group's.
  const files = [object, ...others.filter((each) => !each.http_proxy && !each.https_proxy)];
  const variable = (...path: string[]): Field | undefined => files.map((each) => fieldAt(each, path)).find(Boolean);
  const holderOf = (key: string): Manifest | undefined => files.find((each) => valueAt(each, [key]) !== undefined);
  const fields = { pods: variable('kube_pods_subnet'), services: variable('kube_service_addresses') };
  const networks = networksIn(fields, { object, path: [] }, { pods: '10.233.64.0/18', services: '10.233.0.0/18' });
  const own = holderOf('no_proxy');
  const additional = ['additional_no_proxy', 'additional_no_proxy_list'].flatMap((key) => {
    const holder = holderOf(key);
    return holder ? readList(holder, [key], key.endsWith('list')) : [];
  });
  const [extra = readList(object, ['additional_no_proxy'], false)] = additional;
  const noProxy = own ? readList(own, ['no_proxy'], false) : extra;
  const known = [
    ...endpointRoutes(variable('apiserver_loadbalancer_domain_name')),
    ...endpointRoutes(variable('loadbalancer_apiserver', 'address')),
    ...runtimeRoutes(networks),
  ];
  const otherwise =
    "Kubespray's checks of the nodes fail, because it does not add their addresses when no_proxy is defined";
  const routes = own ? [...known, ...nodeRoutes("Ansible's tasks", networks, noProxy.text, otherwise)] : known;
  const ignored = own ? additional.filter(({ text }) => text !== '').map(ignoredList) : [];
  const added = ['localhost', '127.0.0.1', 'svc', ...entriesOf(known), ...networks.map(({ cidr }) => cidr.text)];
  const [block] = readBlock(object, [], BLOCK, { routes, platformEntries: own ? [] : added });
  const settings = block ? [{ ...block, noProxy, diagnostics: [...(block.diagnostics ?? []), ...ignored] }] : [];
  const parts = unique([noProxy, ...additional].map((list) => list.place.object)).filter((each) => each !== object);
  return { role: 'cluster', object, parts, networks, routes, settings, trust: [] };
}

export const kubespray: Row = {
  id: 'kubespray',
  name: "Kubespray's variables",
  readers: { [NO_KIND]: readVariableFile },
  companions: OWN_KEY,
};
