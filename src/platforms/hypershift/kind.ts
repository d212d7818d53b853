import type * as z from 'zod';
import type { ClusterKind } from '../../writing';
import { hypershift } from '.';
import { buildHostedCluster } from './build';
import { configureHostedCluster } from './configure';
import { hostedClusterSchema } from './props';
import type { HostedTopology } from './read';
import { trustOnHostedCluster } from './trust';

export const hostedClusterKind: ClusterKind<z.output<typeof hostedClusterSchema>, HostedTopology> = {
  platform: hypershift,
  schema: hostedClusterSchema,
  spareProps: { releaseImage: 'release:4.19.0', platform: { type: 'KubeVirt' } },
  defaultNamespace: 'clusters',
  poolKind: 'NodePool',
  build: buildHostedCluster,
  configure: configureHostedCluster,
  trust: trustOnHostedCluster,
  propsByField: [
    ['spec.networking.apiServer.port', ['apiServer', 'port']],
    ['spec.networking.apiServer.advertiseAddress', ['apiServer', 'advertiseAddress']],
    ['spec.services[0].servicePublishingStrategy.nodePort.port', ['apiServer', 'nodePort']],
    ['spec.services', ['publishing']],
    ['spec.release', ['releaseImage']],
    ['spec.configuration.proxy.trustedCA', ['trustedCaName']],
  ],
};
