/** The flat file from which Tanzu Kubernetes Grid makes a cluster: providers/ytt/lib/helpers.star of tanzu-framework. */
import { type Field, fieldAt, type Manifest, NO_KIND, type Problem } from '../../core/documents';
import { parseHost, showUrl, splitEntries, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, isFalse, quote, stringAt } from '../../core/values';
import { asWarnings } from '../../model';
import { addEntry, meantBy, replacePiece } from '../../model/no-proxy-list';
import { customaryRoutes, infrastructureRoutes, mirrorRoutes, pluginRoutes, readBlock } from '../../model/reading';
import { entriesOf } from '../../model/route';
import { isActive, piecesWhere, placeOfPiece, type ProxySetting, urlFields } from '../../model/setting';
import { base64Trust, type Topology } from '../../model/topology';
import { endpointRoutes, networksIn, nodeRoutes } from '../shared/hosts';
import type { Row } from './row';

const SWITCH = 'TKG_HTTP_PROXY_ENABLED';

function validateProxy(object: Manifest, setting: ProxySetting): Problem[] {
  const { noProxy } = setting;
  const problems: Problem[] = [];
  const reject = (id: string, what: string, fix: string, rest: Partial<Problem>): number =>
    problems.push({ id, severity: 'error', message: `TKG rejects ${what}.`, fix, place: noProxy.place, ...rest });
  for (const { value, place } of urlFields(setting)) {
    const data = { field: place.path.at(-1) };
    if (!hasPlaceholder(value) && !splitProxyUrl(value).scheme)
      reject('tkg-url-without-scheme', 'a proxy URL without a scheme', 'Start it with http://.', { place, data });
  }
  for (const piece of piecesWhere(noProxy, (each) => each.includes('*'))) {
    const [entry, place] = [showUrl(piece), placeOfPiece(noProxy, piece)];
    const fix = 'Write a domain with a leading dot, and addresses as a CIDR.';
    const edits = replacePiece(noProxy, piece, meantBy(piece));
    reject('tkg-wildcard', `any * in TKG_NO_PROXY, as in ${quote(entry)}`, fix, { data: { entry }, place, edits });
  }
  const server = stringAt(object, ['VSPHERE_SERVER']) ?? '';
  const insecure = object.VSPHERE_INSECURE;
  const isVerified = insecure !== true && insecure !== 'true';
  const isMissing = noProxy.text !== '' && !noProxy.incomplete && !splitEntries(noProxy.text).includes(server);
  if (isActive(setting) && isVerified && parseHost(server) && isMissing) {
    const what = `a TKG_NO_PROXY without the exact value of VSPHERE_SERVER, ${server}. A domain or a CIDR that covers it does not count`;
    // What the file leaves out may be set in the environment.
    const severity = insecure !== undefined || object.VSPHERE_TLS_THUMBPRINT ? 'error' : 'warning';
    const edits = addEntry(noProxy, server);
    reject('tkg-vcenter-not-listed', what, `Add ${server} to TKG_NO_PROXY.`, { data: { server }, severity, edits });
  }
  return problems;
}

/** ConfigureAndValidateHTTPProxyConfiguration in tkg/client/validate.go. The templates go by the URL alone. */
function validateSwitch(object: Manifest, { place }: ProxySetting): Problem[] {
  const value = object[SWITCH];
  if (value === true || value === 'true' || hasPlaceholder(stringAt(object, [SWITCH]) ?? '')) return [];
  const isSet = value !== undefined && value !== null;
  const message = isSet
    ? `${SWITCH} is not "true", but a proxy URL is set. TKG still writes that proxy into the cluster, and the Tanzu CLI no longer adds the cluster's networks to its own NO_PROXY.`
    : `A proxy URL is set without ${SWITCH}. The Tanzu CLI refuses to create the cluster, unless the environment sets that variable.`;
  const fix = `Set ${SWITCH}: "true", or remove the proxy URLs.`;
  const at = isSet ? { object, path: [SWITCH] } : place;
  return [{ id: 'tkg-proxy-not-enabled', severity: 'warning', message, fix, place: at }];
}

function readFlatFile(object: Manifest): Topology | undefined {
  if (!['TKG_HTTP_PROXY', 'TKG_HTTPS_PROXY'].some((key) => stringAt(object, [key]))) return undefined;
  const field = (key: string): Field | undefined => fieldAt(object, [key]);
  const fields = { pods: field('CLUSTER_CIDR'), services: field('SERVICE_CIDR') };
  const networks = networksIn(fields, { object, path: [] }, { pods: '100.96.0.0/11', services: '100.64.0.0/13' });
  const builtIn = [...pluginRoutes(networks), ...customaryRoutes(networks)];
  const list = field('TKG_NO_PROXY')?.value ?? '';
  const vCenter = field('VSPHERE_SERVER');
  const routes = [
    ...endpointRoutes(field('VSPHERE_CONTROL_PLANE_ENDPOINT')),
    ...infrastructureRoutes([vCenter]),
    // On the clouds it adds the machines' network by itself.
    ...(vCenter ? nodeRoutes('nodes', networks, list, 'they cannot reach each other') : []),
    ...mirrorRoutes(object, [field('TKG_CUSTOM_IMAGE_REPOSITORY') ?? []].flat()),
    ...builtIn,
  ];
  const keys = ['TKG_HTTP_PROXY', 'TKG_HTTPS_PROXY', 'TKG_NO_PROXY'] as const;
  const validate = (setting: ProxySetting): Problem[] => {
    const problems = [...validateSwitch(object, setting), ...validateProxy(object, setting)];
    return isFalse(object[SWITCH]) ? asWarnings(problems) : problems;
  };
  const block = { keys, sequence: false, validate };
  const platformEntries = [...entriesOf(builtIn), '.svc', '.svc.cluster.local'];
  const settings = readBlock(object, [], block, { routes, platformEntries });
  const trust = base64Trust(field('TKG_PROXY_CA_CERT'));
  return { role: 'cluster', object, parts: [], networks, routes, settings, trust };
}

export const tkg: Row = {
  id: 'tkg',
  name: "TKG's flat file",
  readers: { [NO_KIND]: readFlatFile },
};
