/** Decides what each bootstrap configuration of a cluster gets. */
import { annotate, type Diagnostic, distinct, invalidProp, notWritten } from '../../../core/documents';
import { Field, kindOf, type Manifest, nameOf } from '../../../core/documents/manifest';
import { contains, parseIp } from '../../../core/network';
import { capitalize, setAt, stringAt, unique, uniqueBy, upsert } from '../../../core/values';
import { urlFields } from '../../../model';
import { allCertificates, type ClusterKind, hasUrls, listFor, urlsFor } from '../../../model/writing';
import { BY_HAND } from '../providers';
import { providerOf, RKE2 } from './bootstrap';
import { type Context, installCa, restartRuntime, writeRevision, writeUnit } from './node-files';
import type { KubeadmProps } from './props';
import { API_SERVER_VARIABLES, CONFIG_REF, CONTROL_PLANE_REF, type KubeadmTopology, runtimesOf } from './read';
import { dialsOwnAddress, knowsNodes, mayListNodes } from './routes';
import { proxyDownloads } from './shell';
import { isWindows, OS_ANNOTATION, osOf, RUNTIME_ANNOTATION, runtimeOf } from './system';

export type KubeadmKind = ClusterKind<KubeadmProps, KubeadmTopology>;

/** Whether one of the user's own ranges is wide enough around the endpoint to be taken for the machine network. */
function listsEndpointsNetwork({ topology, machines, request }: Context): boolean {
  const endpoint = parseIp(topology.apiHost?.value ?? '');
  if (!endpoint) return false;
  // kube-vip's address is on the nodes' own subnet. Another endpoint is only at the same site.
  const narrowest = (machines.kubeVip ? { 4: 24, 6: 64 } : { 4: 16, 6: 48 })[endpoint.family];
  const ranges = request.ownRoutes.flatMap(({ destination: to }) => (to.kind === 'network' ? to.cidr : []));
  return ranges.some((cidr) => cidr.prefix <= narrowest && contains(cidr, endpoint));
}

function unitsToConfigure(context: Context): string[] {
  const { topology, machines, request } = context;
  const { pinnedNoProxy } = request;
  const { runtime, service, settings, provider } = machines;
  if (provider === RKE2) return unique([runtime, service, ...settings.keys()]);
  // A cluster that already works with a proxy for its runtime alone gains nothing from one for the kubelet.
  if (runtimesOf(machines).size > 0) return unique([...settings.keys(), runtime]);
  // A kubelet needs no proxy to work, and must not get one with a list that may lack its own node's address.
  const isAtRisk = machines.isControlPlane && dialsOwnAddress(machines) !== false && !machines.settings.has('kubelet');
  if (!isAtRisk || knowsNodes(topology)) return [runtime, 'kubelet'];
  const isListed =
    pinnedNoProxy === undefined ? listsEndpointsNetwork(context) : mayListNodes(pinnedNoProxy, topology, machines);
  return isListed ? [runtime, 'kubelet'] : [runtime];
}

/** Returns whether anything changed. */
function configureUnit(context: Context, unit: string): boolean {
  const { topology, machines, request } = context;
  const existing = machines.settings.get(unit);
  if (existing?.noProxy.incomplete) {
    const message = `The drop-in of ${existing.label} has a placeholder or is partly missing from the input, so the proxy cannot be written into it.`;
    const fix = 'Add its Secret to the input, or remove the file so that a new one is generated.';
    const data = { unit, pool: machines.label };
    context.diagnostics.push(notWritten(['proxy'], { id: 'incomplete-drop-in', data, message, fix }));
    return false;
  }
  const [httpProxy, httpsProxy] = urlsFor(existing, request);
  const noProxy = listFor(existing, topology.routes, request);
  // That the configuration names the login's Secret may be another unit's doing.
  const holdsLogin = ({ place }: Field): boolean =>
    request.credentials?.kind !== 'secret' || place.object.kind === 'Secret';
  const hasBoth = existing && (existing.hiddenUrls || urlFields(existing).filter(holdsLogin).length === 2);
  if (hasBoth && hasUrls(existing, request) && noProxy === existing.noProxy.text) return false;
  writeUnit(context, unit, { httpProxy, httpsProxy, noProxy });
  return true;
}

/** The API server gets no proxy from us, but one that it has gets a complete list. */
function completeApiServer({ machines, request }: Context): void {
  const existing = machines.apiServerSetting;
  if (!existing || existing.noProxy.incomplete) return;
  const noProxy = listFor(existing, existing.routes, request);
  if (noProxy === existing.noProxy.text) return;
  for (const { object, path, text } of existing.noProxy.copies) {
    // An exported list is a part of a command.
    const old = text === undefined ? undefined : stringAt(object, path);
    const next = text?.replace(existing.noProxy.text, () => noProxy);
    setAt(object, path, text && next && old ? old.replace(text, () => next) : noProxy);
  }
  if (existing.noProxy.copies.length === 0)
    upsert(machines.object, [...machines.path, ...API_SERVER_VARIABLES], { name: 'NO_PROXY', value: noProxy });
}

function configureMachines(context: Context): void {
  const { label, images } = context.machines;
  const format = isWindows(images) ? 'Windows' : context.machines.format;
  if (format !== 'cloud-config' && format !== 'ignition') {
    const message = `${capitalize(label)} boots with ${format}, but a proxy can be written only for Linux with cloud-config or Ignition.`;
    const problem = { id: 'bootstrap-format', data: { pool: label, format }, message, fix: BY_HAND };
    return void context.diagnostics.push(invalidProp([], problem));
  }
  const newUnits = unitsToConfigure(context).filter((unit) => configureUnit(context, unit)).length > 0;
  const newCa = installCa(context, newUnits);
  writeRevision(context);
  completeApiServer(context);
  restartRuntime(context, newCa || (allCertificates(context.request).length > 0 && newUnits));
  proxyDownloads(context);
}

export const configureKubeadmCluster: KubeadmKind['configure'] = (topology, request) => {
  const message = "The input has neither this cluster's control plane nor a pool's bootstrap template.";
  const missing = { id: 'no-bootstrap-config', message, fix: "Add them to the cluster's manifests or construct." };
  if (topology.machines.length === 0) return { objects: [], diagnostics: [invalidProp([], missing)] };
  const objects: Manifest[] = [];
  const diagnostics: Diagnostic[] = [];
  const specs = (): string => JSON.stringify(topology.machines.map(({ object }) => object.spec));
  const before = specs();
  for (const machines of topology.machines) configureMachines({ topology, machines, request, objects, diagnostics });
  if (specs() !== before) diagnostics.push(...unreachedMachines(topology));
  return { objects: uniqueBy(objects, nameOf), diagnostics: distinct(diagnostics, 'prop') };
};

export const trustOnKubeadmCluster: KubeadmKind['trust'] = (topology, request, _, props) => {
  const { object } = topology;
  annotate(object, OS_ANNOTATION, props.os);
  annotate(object, RUNTIME_ANNOTATION, props.runtime);
  const generated = { objects: [], diagnostics: [] };
  for (const read of topology.machines) {
    const [os, runtime] = [osOf(object, read, read.images), runtimeOf(object, read, read.images, [])];
    const context = { topology, machines: { ...read, os, runtime }, request, ...generated };
    if (installCa(context, true)) restartRuntime(context, true);
  }
  return generated;
};

/** The machines whose configuration is missing from the input, or is another provider's. */
function unreachedMachines({ object, pools, gaps = [] }: KubeadmTopology): Diagnostic[] {
  const unreached = (id: string, data: Diagnostic['data'], reason: string): Diagnostic => {
    const fix = 'Include every kubeadm or RKE2 configuration of the cluster, and set the proxy of any other by hand.';
    return notWritten(['proxy'], { id, data, message: `${reason} Those machines would not get the proxy.`, fix });
  };
  const found = gaps.map(({ data, missing }) => unreached('config-missing', data, missing));
  const plane = stringAt(object, [...CONTROL_PLANE_REF, 'kind']) ?? 'KubeadmControlPlane';
  if (!providerOf(plane))
    found.push(unreached('control-plane-not-kubeadm', { kind: plane }, `Its control plane is a ${plane}.`));
  for (const pool of pools.filter((each) => !providerOf(stringAt(each, [...CONFIG_REF, 'kind'])))) {
    const data = { kind: kindOf(pool), name: nameOf(pool) };
    const reason = `The ${data.kind} ${data.name} does not boot from a kubeadm or RKE2 configuration.`;
    found.push(unreached('pool-not-kubeadm', data, reason));
  }
  return found;
}
