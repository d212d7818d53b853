/** The flat file from which Tanzu Kubernetes Grid makes a cluster: providers/ytt/lib/helpers.star of tanzu-framework. */
import { type Field, fieldAt, type Manifest, NO_KIND, type Place, type Problem } from '../../core/documents';
import { parseHost, showUrl, splitEntries, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, isFalse, quote, stringAt } from '../../core/values';
import {
  addEntry,
  base64Trust,
  entriesOf,
  faultyPieces,
  isActive,
  meantBy,
  placeOfPiece,
  type Platform,
  type ProxySetting,
  replacePiece,
  type Topology,
  urlFields,
} from '../../model';
import {
  type BlockShape,
  customaryRoutes,
  infrastructureRoutes,
  mirrorRoutes,
  pluginRoutes,
  readBlock,
} from '../../model/reading';
import { endpointRoutes, networksIn, nodeRoutes } from '../shared/hosts';

function rejections(object: Manifest, setting: ProxySetting): Problem[] {
  const { noProxy } = setting;
  const reject = (id: string, data: Problem['data'], place: Place, what: string, fix: string): Problem => ({
    id,
    data,
    severity: 'error',
    message: `TKG rejects ${what}.`,
    fix,
    place,
  });
  const urls = urlFields(setting).filter(({ value }) => !hasPlaceholder(value) && !splitProxyUrl(value).scheme);
  const problems = [
    ...urls.map(({ place }) =>
      reject(
        'tkg-url-without-scheme',
        { field: place.path.at(-1) },
        place,
        'a proxy URL without a scheme',
        'Start it with http://.',
      ),
    ),
    ...faultyPieces(noProxy, (entry) => entry.includes('*')).map((entry) => ({
      ...reject(
        'tkg-wildcard',
        { entry: showUrl(entry) },
        placeOfPiece(noProxy, entry),
        `any * in the list, as in ${quote(showUrl(entry))}`,
        'Write a domain with a leading dot, and addresses as a CIDR.',
      ),
      edits: replacePiece(noProxy, entry, meantBy(entry)),
    })),
  ];
  const server = stringAt(object, ['VSPHERE_SERVER']) ?? '';
  const insecure = object.VSPHERE_INSECURE;
  const isVerified = insecure !== true && insecure !== 'true';
  const isListed = splitEntries(noProxy.text).includes(server);
  if (!isActive(setting) || !isVerified || !parseHost(server) || isListed || noProxy.text === '' || noProxy.incomplete)
    return problems;
  const what = `a list that does not hold VSPHERE_SERVER, ${server}, letter for letter: a domain or a CIDR does not count`;
  // What the file leaves out may be set in the environment.
  const severity = insecure !== undefined || object.VSPHERE_TLS_THUMBPRINT ? 'error' : 'warning';
  return [
    ...problems,
    {
      ...reject('tkg-vcenter-not-listed', { server }, noProxy.place, what, `Add ${server} to TKG_NO_PROXY.`),
      severity,
      edits: addEntry(noProxy, server),
    },
  ];
}

function readFlatFile(object: Manifest): Topology | undefined {
  const isSet = ['TKG_HTTP_PROXY', 'TKG_HTTPS_PROXY'].some((key) => stringAt(object, [key]));
  if (!isSet || isFalse(object.TKG_HTTP_PROXY_ENABLED)) return undefined;
  const field = (key: string): Field | undefined => fieldAt(object, [key]);
  const place = { object, path: [] };
  const networks = [
    ...networksIn('pods', field('CLUSTER_CIDR'), place, '100.96.0.0/11'),
    ...networksIn('services', field('SERVICE_CIDR'), place, '100.64.0.0/13'),
  ];
  const builtIn = [...pluginRoutes(networks), ...customaryRoutes(networks)];
  const list = field('TKG_NO_PROXY')?.value ?? '';
  const isVsphere = field('VSPHERE_SERVER') !== undefined;
  const routes = [
    ...endpointRoutes(field('VSPHERE_CONTROL_PLANE_ENDPOINT')),
    ...infrastructureRoutes([field('VSPHERE_SERVER')]),
    // On the clouds it adds the machines' network by itself.
    ...(isVsphere ? nodeRoutes('nodes', networks, list, 'they cannot reach each other') : []),
    ...mirrorRoutes(object, [field('TKG_CUSTOM_IMAGE_REPOSITORY') ?? []].flat()),
    ...builtIn,
  ];
  const block: BlockShape = {
    keys: ['TKG_HTTP_PROXY', 'TKG_HTTPS_PROXY', 'TKG_NO_PROXY'],
    sequence: false,
    validate: (setting) => rejections(object, setting),
  };
  const settings = readBlock(object, [], block, {
    routes,
    platformEntries: [...entriesOf(builtIn), '.svc', '.svc.cluster.local'],
  });
  const ca = field('TKG_PROXY_CA_CERT');
  const trust = base64Trust(ca);
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}

export const tkg: Platform = {
  id: 'tkg',
  formats: [
    {
      name: "TKG's flat file",
      judged: 'what it refuses, the endpoint, vCenter, the nodes and the CA',
      notJudged: 'values from the environment',
    },
  ],
  readers: { [NO_KIND]: readFlatFile },
};
