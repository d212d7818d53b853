/** How Cluster API's providers are installed, and how one of their controllers is told from other workloads. */
import { kindOf, type Manifest, manifest, nameOf, typeOf } from '../../../core/documents';
import { stringAt } from '../../../core/values';
import { CAPI_GROUP } from '../../shared/cluster-api';

export const PROVIDER_LABEL = `${CAPI_GROUP}/provider`;
const OPERATOR_GROUP = `operator.${CAPI_GROUP}`;

/** clusterctl's contract gives the controller's container this name. */
export const MANAGER = 'manager';

/** By a provider's label, what its Deployment's name and its namespace start with: config/default of its repository. */
export const PREFIXES: Readonly<Record<string, string>> = {
  'cluster-api': 'capi',
  'bootstrap-kubeadm': 'capi-kubeadm-bootstrap',
  'bootstrap-rke2': 'rke2-bootstrap',
  'control-plane-kubeadm': 'capi-kubeadm-control-plane',
  'control-plane-rke2': 'rke2-control-plane',
  'infrastructure-aws': 'capa',
  'infrastructure-azure': 'capz',
  'infrastructure-docker': 'capd',
  'infrastructure-gcp': 'capg',
  'infrastructure-kubevirt': 'capk',
  'infrastructure-metal3': 'capm3',
  'infrastructure-nutanix': 'capx',
  'infrastructure-openstack': 'capo',
  'infrastructure-proxmox': 'capmox',
  'infrastructure-vsphere': 'capv',
  'ipam-in-cluster': 'capi-ipam-in-cluster',
  'addon-helm': 'caaph',
};

/** By the operator's kind, what stands before the object's name in the provider's label. */
export const OPERATOR_KINDS: Readonly<Record<string, string>> = {
  BootstrapProvider: 'bootstrap-',
  ControlPlaneProvider: 'control-plane-',
  InfrastructureProvider: 'infrastructure-',
  IPAMProvider: 'ipam-',
  AddonProvider: 'addon-',
  RuntimeExtensionProvider: 'runtime-extension-',
  CoreProvider: '',
};

export const OPERATOR_TYPES = Object.keys(OPERATOR_KINDS).map((kind) => `${kind}.${OPERATOR_GROUP}`);

export function isProviderObject(object: Manifest): boolean {
  return OPERATOR_TYPES.includes(typeOf(object));
}

/** The operator's object for a provider's label. */
export function providerObject(label: string, namespace: string): Manifest {
  const [kind = '', type = ''] = Object.entries(OPERATOR_KINDS).find(([, each]) => label.startsWith(each)) ?? [];
  const spec = { deployment: { containers: [{ name: MANAGER }] } };
  return manifest(`${OPERATOR_GROUP}/v1alpha2`, kind, label.slice(type.length), namespace, { spec });
}

/** Nothing for a provider that is not in the table. */
export function deploymentOf(provider = ''): { name: string; namespace: string } | undefined {
  const prefix = stringAt(PREFIXES, [provider]);
  return prefix ? { name: `${prefix}-controller-manager`, namespace: `${prefix}-system` } : undefined;
}

/** The provider whose controller a workload is. A patch has no labels, and goes by its name. */
export function providerOf(object: Manifest): string | undefined {
  if (isProviderObject(object)) return `${OPERATOR_KINDS[kindOf(object)]}${nameOf(object)}`;
  const prefix = /^(.+)-controller-manager$/.exec(nameOf(object))?.[1];
  return (
    stringAt(object, ['metadata', 'labels', PROVIDER_LABEL]) ??
    stringAt(object, ['spec', 'template', 'metadata', 'labels', PROVIDER_LABEL]) ??
    (prefix && Object.keys(PREFIXES).find((provider) => PREFIXES[provider] === prefix))
  );
}
