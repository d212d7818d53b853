/** The constructs that change objects which other constructs own. */
import type { Construct } from 'constructs';
import { explainedList } from '../audit/entry-reasons';
import { throwErrors, withoutAcknowledged } from '../core/documents';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { clone } from '../core/values';
import { hasHub } from '../generate/blocks';
import { generate } from '../generate/pipeline';
import { CLUSTER_PROXY, generateWorkloads } from '../generate/recipes';
import type { NoProxyList } from '../model';
import {
  type ClusterProxyProps,
  clusterProxySchema,
  planWorkloads,
  type WorkloadPlan,
  workloadProxySchema,
} from '../platforms/generators';
import type { WorkloadProxyProps } from '../platforms/workload/props';
import { type ClusterWorkloadProxyProps, withoutCluster } from './in-cluster';
import { hubNeighboursAmong, managedRoutesAmong } from './neighbours';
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

/** Gives every container under a construct the proxy variables, a `NO_PROXY` that its clients can read, and the CA. */
export class WorkloadProxy extends Rewriter {
  private readonly plan: () => WorkloadPlan;

  constructor(scope: Construct, id: string, props: WorkloadProxyProps | ClusterWorkloadProxyProps) {
    const owner = `WorkloadProxy ${JSON.stringify(id)}`;
    const given = clone({ ...props });
    const planNow = (): WorkloadPlan =>
      planWorkloads(parsePropsOrThrow(owner, workloadProxySchema, withoutCluster(owner, given)));
    const first = planNow();
    throwErrors(owner, withoutAcknowledged([...first.list.diagnostics, ...(first.trust[0]?.diagnostics ?? [])], props));
    // A cluster may yet be patched, or be given an identity provider.
    const plan = 'cluster' in given ? planNow : (): WorkloadPlan => first;
    super(scope, id, 'WorkloadProxy', (objects, context, others) =>
      generateWorkloads(objects, { ...plan(), managed: () => managedRoutesAmong(others()) }, context),
    );
    this.plan = plan;
  }

  /** The `NO_PROXY` that containers get, before their own entries are added. */
  get noProxy(): NoProxyList {
    const { list, routes, request } = this.plan();
    return explainedList(list.entries.join(','), [...routes, ...request.ownRoutes]);
  }
}
