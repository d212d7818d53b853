import { ApiObject } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { errorsIn, type Manifest } from '../core/documents';
import { clone, unique } from '../core/values';
import { generate, type Result } from '../generate/pipeline';
import { podPolicyRecipe } from '../generate/recipes';
import type { PodProxyPolicyProps } from '../platforms/workload/props';
import { topologyOf } from './cluster-construct';
import { type ClusterPodProxyPolicyProps, withoutCluster } from './in-cluster';
import { PatchConstruct } from './patches';

/** Not by `toJson`, which would run the constructs that rewrite them. */
function namespacesAndServices(scopes: readonly IConstruct[]): Manifest[] {
  return unique(scopes.flatMap(({ node }) => node.findAll()))
    .filter((each): each is ApiObject => ApiObject.isApiObject(each) && ['Namespace', 'Service'].includes(each.kind))
    .map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata: metadata.toJson() as unknown }));
}

/** An admission policy that gives the proxy and its CA to every new pod in the namespaces that opt in, whoever makes it. */
export class PodProxyPolicy extends PatchConstruct {
  private readonly scopes: IConstruct[];

  constructor(scope: Construct, id: string, props: PodProxyPolicyProps | ClusterPodProxyPolicyProps) {
    const given = clone({ ...props });
    const scopes: IConstruct[] = [];
    let isConstructed = false;
    super(scope, id, 'PodProxyPolicy', (): Result => {
      // The app is complete only at synth, so what is said of its namespaces waits until then.
      const manifests = isConstructed ? namespacesAndServices(scopes.length > 0 ? scopes : [scope.node.root]) : [];
      const recipe = podPolicyRecipe({
        cluster: 'cluster' in given ? topologyOf(given.cluster) : undefined,
        manifests,
      });
      const result = generate(recipe, withoutCluster(`PodProxyPolicy ${JSON.stringify(id)}`, given));
      return isConstructed ? result : { ...result, diagnostics: errorsIn(result.diagnostics) };
    });
    [this.scopes, isConstructed] = [scopes, true];
  }

  /** For an app with several clusters: the policy then takes its Namespaces and Services only from these constructs. */
  applyTo(construct: IConstruct): void {
    this.scopes.push(construct);
  }
}
