import { NODE_OSES, osOfImage, osOfStore, TRUST_STORES, type TrustStore } from '../../../core/certificates';
import { annotate, annotation } from '../../../core/documents/annotations';
import { type Diagnostic, distinct, notWritten, invalidProp } from '../../../core/documents/diagnostic';
import type { Inventory } from '../../../core/documents/inventory';
import { kindOf, type Manifest, nameOf } from '../../../core/documents/manifest';
import type { ProxyValues } from '../../../core/environment';
import { contains, parseIp } from '../../../core/network';
import { listAt, setAt, shortHash, stringAt, uniqueBy, upsert } from '../../../core/values';
import { CA_KEY, isHidden, notYetTrusted, type ProxySetting, type Route, withRole } from '../../../model';
import type { Generated } from '../../../model/writing/cluster-kind';
import {
  allCertificates,
  listFor,
  type ProxyRequest,
  type TrustRequest,
  unseenCaRefusal,
  urlsFor,
} from '../../../model/writing/proxy-request';
import { missingCommands, scriptOf } from './bootstrap';
import { renameTemplate, unreachedMachines } from './delivery';
import { writeDropIn } from './drop-in';
import { hasKubeVip } from './kube-vip';
import { dialsOwnAddress, mayListNodes } from './own-address';
import type { KubeadmProps } from './props';
import { API_SERVER_VARIABLES, type KubeadmTopology, type Machines, OS_ANNOTATION } from './read';
import { fromSecret, putFile, type Step } from './step';

/** Nothing, if what is there suffices. */
function valuesFor(
  existing: ProxySetting | undefined,
  routes: readonly Route[],
  request: ProxyRequest,
): Required<ProxyValues> | undefined {
  const [httpProxy, httpsProxy] = urlsFor(existing, request);
  const noProxy = listFor(existing, routes, request);
  const sameUrls =
    existing?.hiddenUrls || (httpProxy === existing?.httpProxy?.value && httpsProxy === existing.httpsProxy?.value);
  return sameUrls && noProxy === existing?.noProxy.text ? undefined : { httpProxy, httpsProxy, noProxy };
}

/** Whether one of the user's own ranges is wide enough around the endpoint to be taken for the machine network. */
function listsEndpointsNetwork({ topology, machines, request }: Step): boolean {
  const endpoint = parseIp(topology.apiHost?.value ?? '');
  if (!endpoint) return false;
  // kube-vip's address is on the nodes' own subnet. Another endpoint is only at the same site.
  const narrowest = (hasKubeVip(machines.files) ? { 4: 24, 6: 64 } : { 4: 16, 6: 48 })[endpoint.family];
  return request.ownRoutes.some(
    ({ destination }) =>
      destination.kind === 'network' && destination.cidr.prefix <= narrowest && contains(destination.cidr, endpoint),
  );
}

/** A kubelet needs no proxy to work, and must not get one with a list that may lack its own node's address. */
function mayProxyKubelet(step: Step): boolean {
  const { topology, machines, request } = step;
  if (!machines.isControlPlane || dialsOwnAddress(machines) === false || machines.settings.has('kubelet')) return true;
  if (withRole(topology.networks, 'machines').length > 0) return true;
  const { pinnedNoProxy } = request;
  return pinnedNoProxy === undefined ? listsEndpointsNetwork(step) : mayListNodes(pinnedNoProxy, topology, machines);
}

/** Returns whether anything changed. */
function configureUnits(step: Step): boolean {
  const { topology, machines, request } = step;
  // A cluster that already works with a proxy for its runtime alone gains nothing from one for the kubelet.
  const hasRuntime = [...machines.settings.keys()].some((unit) => unit !== 'kubelet');
  const units = hasRuntime
    ? [...machines.settings.keys()]
    : ['containerd', ...(mayProxyKubelet(step) ? ['kubelet'] : [])];
  return units
    .map((unit) => {
      const existing = machines.settings.get(unit);
      if (existing?.noProxy.incomplete) {
        const message = `The drop-in of ${existing.label} has a placeholder or is partly missing from the input, so the proxy cannot be written into it.`;
        step.diagnostics.push(
          notWritten(['proxy'], { message, fix: 'Include its Secret, or take the file out to have it written.' }),
        );
        return false;
      }
      const values = valuesFor(existing, topology.routes, request);
      if (values) writeDropIn(step, unit, values);
      return values !== undefined;
    })
    .includes(true);
}

/** The API server gets no proxy from us, but one that it has gets a complete list. */
function completeApiServer({ topology, machines, request }: Step): void {
  const existing = machines.apiServerSetting;
  if (!existing || existing.noProxy.incomplete) return;
  const noProxy = listFor(existing, topology.apiServerRoutes, request);
  if (noProxy === existing.noProxy.text) return;
  for (const { object, path } of existing.noProxy.copies) setAt(object, path, noProxy);
  if (existing.noProxy.copies.length === 0)
    upsert(machines.object, [...machines.path, ...API_SERVER_VARIABLES], { name: 'NO_PROXY', value: noProxy });
}

function trustStoreOf({ topology, machines }: Step<TrustRequest>): TrustStore {
  const given = NODE_OSES.find((os) => os === annotation(topology.object, OS_ANNOTATION)?.value);
  const inUse = machines.files.map(({ path }) => osOfStore(path)).find(Boolean);
  const image = stringAt(machines.machineTemplate, ['spec', 'template', 'spec', 'template']) ?? '';
  return TRUST_STORES[given ?? inUse ?? osOfImage(image) ?? 'ubuntu'];
}

/** Returns whether anything changed. */
function installCa(step: Step<TrustRequest>, store: TrustStore, rollsAnyway: boolean): boolean {
  const { machines, request } = step;
  const pathFor = (name: string): string => `${store.folder}/${name}${store.extension}`;
  if (request.existingCaName) {
    const { existingCaName } = request;
    const present = machines.files.some(
      ({ place }) => stringAt(place.object, [...place.path, 'contentFrom', 'secret', 'name']) === existingCaName,
    );
    if (!present)
      putFile(machines, pathFor(existingCaName), { ...fromSecret(existingCaName, CA_KEY), permissions: '0644' });
    return !present;
  }
  const missing = notYetTrusted(allCertificates(request), machines.trust);
  if (missing.length > 0 && !rollsAnyway && !request.trustedCaName && machines.trust.some(isHidden)) {
    step.diagnostics.push(unseenCaRefusal('a Secret'));
    return false;
  }
  // One certificate a file: Ubuntu's tool takes no more, and a file's content is limited.
  for (const { pem } of missing)
    putFile(machines, pathFor(`${request.trustedCaName ?? 'proxy-ca'}-${shortHash(pem)}`), { content: pem });
  return missing.length > 0;
}

function runFirst({ object, path }: Machines, commands: readonly string[]): void {
  const list = [...path, 'preKubeadmCommands'];
  if (commands.length > 0) setAt(object, list, [...commands, ...listAt(object, list)]);
}

/** containerd runs before cloud-init writes the files. Variables are never exported here: kubeadm would copy them into its pods. */
function activate(machines: Machines, store: TrustStore | undefined): void {
  const script = scriptOf(machines);
  const runtime = [...machines.settings.keys()].find((unit) => unit !== 'kubelet') ?? 'containerd';
  const refreshes = !store || script.includes(store.refresh.split(' ')[0] ?? '');
  if (machines.settings.size > 0 && refreshes && missingCommands(script, runtime).length === 0) return;
  runFirst(machines, [...(store ? [store.refresh] : []), 'systemctl daemon-reload', `systemctl restart ${runtime}`]);
}

function configureMachines(step: Step): void {
  const { machines } = step;
  const { format } = machines;
  if (format !== 'cloud-config') {
    const message = `${machines.label} boots from the format ${format}, and only cloud-config is supported.`;
    step.diagnostics.push(
      invalidProp([], {
        message,
        fix: 'Set its proxy by hand. Then give its fleet entry proxy: false, or leave it out of applyTo.',
      }),
    );
    return;
  }
  const store = trustStoreOf(step);
  const newUnits = configureUnits(step);
  const newCa = installCa(step, store, newUnits);
  completeApiServer(step);
  activate(machines, newCa || (allCertificates(step.request).length > 0 && newUnits) ? store : undefined);
}

export function configureKubeadmCluster(
  topology: KubeadmTopology,
  request: ProxyRequest,
  inventory: Inventory,
  isNew = false,
): Generated {
  const objects: Manifest[] = [];
  const diagnostics: Diagnostic[] = [];
  let hasChanged = false;
  for (const machines of topology.machines) {
    const before = JSON.stringify(machines.object.spec);
    configureMachines({ topology, machines, request, objects, diagnostics });
    if (JSON.stringify(machines.object.spec) === before) continue;
    hasChanged = true;
    if (!isNew && kindOf(machines.object) === 'KubeadmConfigTemplate')
      diagnostics.push(...renameTemplate(machines, request, inventory));
  }
  if (hasChanged) diagnostics.push(...unreachedMachines(topology));
  if (topology.machines.length === 0) {
    const message = 'Neither its KubeadmControlPlane nor a KubeadmConfigTemplate is among the objects.';
    diagnostics.push(invalidProp([], { message, fix: 'Apply this to a construct that holds them too.' }));
  }
  return { objects: uniqueBy(objects, nameOf), diagnostics: distinct(diagnostics, 'prop') };
}

export function trustOnKubeadmCluster(
  topology: KubeadmTopology,
  request: TrustRequest,
  inventory: Inventory,
  { os }: KubeadmProps,
): Generated {
  annotate(topology.object, OS_ANNOTATION, os);
  const diagnostics: Diagnostic[] = [];
  for (const machines of topology.machines) {
    const step = { topology, machines, request, objects: [], diagnostics };
    const store = trustStoreOf(step);
    if (installCa(step, store, true)) activate(machines, store);
  }
  return { objects: [], diagnostics };
}
