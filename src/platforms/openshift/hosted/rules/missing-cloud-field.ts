import type { Manifest, Problem } from '../../../../core/documents';
import { formatPath, isMap, isPlain, type Path, series, stringAt, valueAt, words } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { dotted } from '../../../../model/reading';
import { accessOf, platformTypeOf } from '../../hosted-endpoints';
import type { HostedTopology } from '../read';

/** The keys of a cloud's block that every CRD requires: the cluster's, and a pool's. */
const REQUIRED: Readonly<Record<string, readonly [cluster: string[], pool: string[]]>> = {
  AWS: [
    words(`region rolesRef.ingressARN rolesRef.imageRegistryARN rolesRef.storageARN rolesRef.networkARN
      rolesRef.kubeCloudControllerARN rolesRef.nodePoolManagementARN rolesRef.controlPlaneOperatorARN`),
    words('instanceType subnet'),
  ],
  Azure: [
    words('location resourceGroup vnetID subnetID securityGroupID subscriptionID tenantID'),
    words('vmSize image osDisk subnetID'),
  ],
  PowerVS: [
    words(`accountID cisInstanceCRN resourceGroup region zone subnet serviceInstanceID vpc kubeCloudControllerCreds
      nodePoolManagementCreds ingressOperatorCloudCreds storageOperatorCloudCreds imageRegistryOperatorCloudCreds`),
    [],
  ],
  OpenStack: [words('identityRef.name identityRef.cloudName'), ['flavor']],
};

/** A field of the cluster's spec that the CRD leaves optional, the prop for it, and what happens without it. */
type Need = readonly [field: string, prop: string, otherwise: string];

const machineNetwork = (otherwise: string): Need => ['networking.machineNetwork', 'network.machines', otherwise];
const issuer = (otherwise: string): Need => ['issuerURL', 'issuerURL', otherwise];

/** Read from the operator's and the control plane operator's source. */
function needsOf({ object, parts }: HostedTopology): Need[] {
  switch (platformTypeOf(object)) {
    case 'AWS': {
      const profiles = parts.every((pool) => valueAt(pool, ['spec', 'platform', 'aws', 'instanceProfile']));
      const profile = 'a pool without an instanceProfile asks for one that is named after a random id';
      return [
        issuer('AWS cannot verify its tokens, so no role of rolesRef can be assumed'),
        machineNetwork('the default security group is never made, and no machine with it'),
        ['platform.aws.cloudProviderConfig.vpc', 'platform.aws', 'the control plane has no VPC for its security group'],
        ...(profiles ? [] : [['infraID', 'infraID', profile] as const]),
      ];
    }
    case 'Azure': {
      const azure = valueAt(object, ['spec', 'platform', 'azure']);
      const ownIdentities =
        stringAt(azure, ['azureAuthenticationConfig', 'azureAuthenticationConfigType']) === 'WorkloadIdentities';
      const needs: Need[] = [
        ['infraID', 'infraID', 'machines are put behind a load balancer that is named after a random id'],
      ];
      if (ownIdentities) needs.push(issuer('Azure cannot verify the tokens of its workload identities'));
      if (ownIdentities && accessOf(object) !== 'Public')
        needs.push(['platform.azure.private.type', 'platform.azure', 'the operator refuses its private topology']);
      return needs;
    }
    case 'OpenStack':
      return [machineNetwork('the operator never makes its infrastructure')];
    default:
      return [];
  }
}

/** A value that cdk8s resolves later may hold anything. */
function lacks(object: Manifest, path: Path): boolean {
  const isLate = (value: unknown): boolean => isMap(value) && !isPlain(value);
  if (path.some((_, depth) => isLate(valueAt(object, path.slice(0, depth))))) return false;
  return [undefined, '', 'https://kubernetes.default.svc'].includes(valueAt(object, path) as string);
}

function absentKeys(object: Manifest, block: Path, keys: readonly string[], prop: Path): Problem[] {
  const absent = valueAt(object, block) ? keys.filter((key) => lacks(object, [...block, ...dotted(key)])) : [];
  if (absent.length === 0) return [];
  const message = `${formatPath(block)} lacks ${series(absent)}, which the CRD requires.`;
  return [
    { severity: 'warning', isUnsafe: true, message, fix: 'Add what is missing.', place: { object, path: block }, prop },
  ];
}

/** These are warnings, as a patch that is applied later may supply the field. */
function checkCluster(topology: HostedTopology, generating: boolean): Problem[] {
  const { object, parts } = topology;
  const platform = platformTypeOf(object);
  const key = platform.toLowerCase();
  const block = ['spec', 'platform', key];
  const [own, pools] = REQUIRED[platform] ?? [];
  if (!own || !pools || !valueAt(object, block)) return [];
  const needs = needsOf(topology).filter(([field]) => lacks(object, ['spec', ...dotted(field)]));
  return [
    ...absentKeys(object, block, own, ['platform', key]),
    ...parts.flatMap((pool, index) => absentKeys(pool, block, pools, ['nodePools', index, key])),
    ...needs.map(([field, prop, otherwise]): Problem => ({
      severity: 'warning',
      isUnsafe: true,
      message: `On ${platform} a cluster needs spec.${field}. Without it, ${otherwise}.`,
      fix: `Give ${generating && !field.startsWith('platform.') ? prop : `spec.${field}`} before the cluster is made.`,
      place: { object, path: ['spec', ...dotted(field)] },
      prop: dotted(prop),
    })),
  ];
}

export const missingCloudField: Rule<HostedTopology> = {
  id: 'missing-cloud-field',
  summary:
    "A hosted cluster on a cloud lacks a field that the CRD requires, or that the cloud's controllers cannot do without.",
  remedy: 'Give the field before the cluster is made: most of them cannot be changed later.',
  check: (topology, { generating }) => checkCluster(topology, generating),
};
