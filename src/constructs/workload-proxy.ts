import type { Construct } from 'constructs';
import { withObject, throwErrors } from '../core/documents';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { configureWorkloads, podListOf } from '../generate/configure';
import type { NoProxyList } from '../model';
import { planWorkloads } from '../platforms/workload/plan';
import { type WorkloadProxyProps, workloadProxySchema } from '../platforms/workload/props';
import { Rewriter } from './rewriter';

/** Gives every container under a construct the proxy variables, a list that its clients can read, and the CA. */
export class WorkloadProxy extends Rewriter {
  /** The list that containers get, before their own entries are added. */
  readonly noProxy: NoProxyList;

  constructor(scope: Construct, id: string, props: WorkloadProxyProps) {
    const owner = `WorkloadProxy ${JSON.stringify(id)}`;
    const plan = planWorkloads(parsePropsOrThrow(owner, workloadProxySchema, props));
    const found = [...plan.list.diagnostics, ...(plan.trust[0]?.diagnostics ?? [])];
    throwErrors(owner, withObject({ kind: 'WorkloadProxy', name: id }, found, plan.props.acknowledge));
    super(scope, id, 'WorkloadProxy', (objects, charts, shared) => configureWorkloads(objects, plan, charts, shared));
    this.noProxy = podListOf(plan);
  }
}
