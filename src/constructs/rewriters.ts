/** The constructs that change objects which other constructs own. */
import type { Construct } from 'constructs';
import { explainedList } from '../audit/entry-reasons';
import { throwErrors, withoutAcknowledged } from '../core/documents';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { hasHub } from '../generate/blocks';
import { generate } from '../generate/pipeline';
import { CLUSTER_PROXY, generateWorkloads } from '../generate/recipes';
import type { NoProxyList } from '../model';
import {
  type ClusterProxyProps,
  clusterProxySchema,
  planWorkloads,
  workloadProxySchema,
} from '../platforms/generators';
import type { WorkloadProxyProps } from '../platforms/workload/props';
import { hubNeighboursAmong } from './hub-proxy';
import { managedRoutesAmong } from './managed-clusters';
import { Rewriter } from './rewriter';

/**
 * Sets the proxy and the CA of objects that you build yourself, and nothing else: hosted, VKS and kubeadm clusters, and
 * a hub's Proxy, InfraEnvs, AgentClusterInstalls, ClusterInstances and add-on configurations.
 * Settings that already suffice stay byte for byte, so that no node rolls.
 */
export class ClusterProxy extends Rewriter {
  constructor(scope: Construct, id: string, props: ClusterProxyProps) {
    const parsed = parsePropsOrThrow(`ClusterProxy ${JSON.stringify(id)}`, clusterProxySchema, props);
    super(scope, id, 'ClusterProxy', (objects, context, others) =>
      generate(CLUSTER_PROXY, parsed, objects, {
        ...context,
        neighbours: hasHub(objects) ? hubNeighboursAmong(others()) : [],
      }),
    );
  }
}

/** Gives every container under a construct the proxy variables, a list that its clients can read, and the CA. */
export class WorkloadProxy extends Rewriter {
  /** The list that containers get, before their own entries are added. */
  readonly noProxy: NoProxyList;

  constructor(scope: Construct, id: string, props: WorkloadProxyProps) {
    const owner = `WorkloadProxy ${JSON.stringify(id)}`;
    const plan = planWorkloads(parsePropsOrThrow(owner, workloadProxySchema, props));
    throwErrors(owner, withoutAcknowledged([...plan.list.diagnostics, ...(plan.trust[0]?.diagnostics ?? [])], props));
    super(scope, id, 'WorkloadProxy', (objects, context, others) =>
      generateWorkloads(objects, { ...plan, managed: () => managedRoutesAmong(others()) }, context),
    );
    this.noProxy = explainedList(plan.list.entries.join(','), [...plan.routes, ...plan.request.ownRoutes]);
  }
}
