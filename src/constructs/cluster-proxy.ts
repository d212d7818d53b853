import type { Construct } from 'constructs';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { hasHub } from '../generate/blocks';
import { configureClusters } from '../generate/configure';
import { type ClusterProxyProps, clusterProxySchema } from '../platforms/generators';
import { hubNeighboursAmong } from './hub-neighbours';
import { Rewriter } from './rewriter';

/**
 * Sets the proxy and the CA of objects that you build yourself, and nothing else: hosted, VKS and kubeadm clusters, and
 * a hub's Proxy, InfraEnvs, AgentClusterInstalls, ClusterInstances and add-on configurations.
 * Settings that already suffice stay byte for byte, so that no node rolls.
 */
export class ClusterProxy extends Rewriter {
  constructor(scope: Construct, id: string, props: ClusterProxyProps) {
    const parsed = parsePropsOrThrow(`ClusterProxy ${JSON.stringify(id)}`, clusterProxySchema, props);
    super(scope, id, 'ClusterProxy', (objects, charts, _shared, others) =>
      configureClusters(objects, parsed, charts, undefined, hasHub(objects) ? hubNeighboursAmong(others()) : []),
    );
  }
}
