/** Valid blocks for every HyperShift platform. */

const roles = [
  'ingress',
  'imageRegistry',
  'storage',
  'network',
  'kubeCloudController',
  'nodePoolManagement',
  'controlPlaneOperator',
];
export const AWS = {
  region: 'eu-west-1',
  rolesRef: Object.fromEntries(roles.map((role) => [`${role}ARN`, `arn:aws:iam::123456789012:role/${role}`])),
  cloudProviderConfig: { vpc: 'vpc-0a1b2c3d', zone: 'eu-west-1a', subnet: { id: 'subnet-0a1b2c3d' } },
};

const uuid = '11111111-2222-3333-4444-555555555555';
const azureId = (path) => `/subscriptions/${uuid}/resourceGroups/group/providers/Microsoft.Network/${path}`;
const subnetID = azureId('virtualNetworks/net/subnets/nodes');
const identities = ['imageRegistry', 'ingress', 'file', 'disk', 'nodePoolManagement', 'cloudProvider', 'network'];

/** The 4.18 CRD has no `azureAuthenticationConfig`, and the 4.20 one no identity for the network. */
export const azure = (version = '4.22') => ({
  location: 'westeurope',
  resourceGroup: 'group',
  vnetID: azureId('virtualNetworks/net'),
  subnetID,
  securityGroupID: azureId('networkSecurityGroups/nodes'),
  subscriptionID: uuid,
  tenantID: uuid,
  ...(version !== '4.18' && {
    azureAuthenticationConfig: {
      azureAuthenticationConfigType: 'WorkloadIdentities',
      workloadIdentities: Object.fromEntries(
        identities.slice(0, version === '4.20' ? -1 : undefined).map((name) => [name, { clientID: uuid }]),
      ),
    },
  }),
});
export const AZURE_POOL = {
  vmSize: 'Standard_D4s_v5',
  image: { type: 'ImageID', imageID: 'image' },
  osDisk: {},
  subnetID,
};

const creds = [
  'kubeCloudController',
  'nodePoolManagement',
  'ingressOperatorCloud',
  'storageOperatorCloud',
  'imageRegistryOperatorCloud',
];
export const POWERVS = {
  accountID: 'account',
  cisInstanceCRN: 'crn:v1:instance',
  resourceGroup: 'group',
  region: 'lon',
  zone: 'lon04',
  subnet: { id: 'subnet' },
  serviceInstanceID: 'instance',
  vpc: { name: 'vpc', region: 'eu-gb' },
  ...Object.fromEntries(creds.map((name) => [`${name}Creds`, { name: 'creds' }])),
};

export const OPENSTACK = { identityRef: { name: 'clouds', cloudName: 'openstack' } };

export const IDS = { infraID: 'blue-x7k2p', issuerURL: 'https://oidc.example.com/blue' };
