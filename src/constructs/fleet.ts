import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { errorsIn, throwErrors, untilAcknowledged, withoutAcknowledged } from '../core/documents';
import { InputError } from '../core/values';
import { generateEntry, generateFleet } from '../fleet/generate';
import { locateInFleet } from '../fleet/locate';
import { type FleetFile, parseFleet, readFleetDocument } from '../fleet/read';
import { OWN_CLUSTER } from '../generate/recipes';
import type { ClusterKindName } from '../platforms/generators';
import type { HubProxyProps } from '../platforms/openshift/hub/hub';
import type { ImageSetControllerTrustProps } from '../platforms/workload/props';
import { HostedCluster, KubeadmCluster, VksCluster } from './clusters';
import { reportFindings } from './findings';
import { HubProxy } from './hub-proxy';
import { emit, throwOrWarn } from './output';
import { ImageSetControllerTrust } from './patches';

type Cluster = HostedCluster | VksCluster | KubeadmCluster;

const CONSTRUCTS: Readonly<Record<ClusterKindName, new (scope: Construct, id: string, props: never) => Cluster>> = {
  HostedCluster,
  VksCluster,
  KubeadmCluster,
};

/** A construct stops at the first faulty cluster and knows no lines, so the whole file is gone through for the error. */
function throwMistakes(file: FleetFile): void {
  throwErrors(file.document.source.name, locateInFleet(file, generateFleet(file).diagnostics, 'error'));
}

/** cdk8s writes the files, and would not keep them from Git. */
const PRIVATE_CONTENT = untilAcknowledged({
  rule: 'private-content',
  id: 'not-ignored',
  severity: 'error',
  prop: ['manifests'],
  message:
    'The manifests use private content that import kept out of Git, and this app would write it into its output.',
  fix: 'Run cdk8s-noproxy synth instead, which adds such output files to .gitignore.',
});

/** The constructs that a fleet file describes. */
export class Fleet extends Construct {
  /**
   * Reads a fleet file, and throws one error for all its mistakes. Within a chart, the objects go into that chart.
   * Directly under the app, the fleet makes one chart for the clusters and one for the patch.
   */
  static fromFile(scope: Construct, id: string, path: string): Fleet {
    const file = parseFleet(readFleetDocument(path));
    const ids = new Set(file.clusters.map(({ namespace, name }) => `${namespace}/${name}`));
    const hasErrors = [file, ...file.clusters].some(({ diagnostics }) => errorsIn(diagnostics).length > 0);
    if (hasErrors || ids.size < file.clusters.length) throwMistakes(file);
    try {
      return new Fleet(scope, id, file);
    } catch (error) {
      if (error instanceof InputError) throwMistakes(file);
      throw error;
    }
  }

  /** In the order of the file. A `ClusterProxy` is not among them, as its objects are your own. */
  readonly clusters: readonly Cluster[];
  readonly imageSetControllerTrust: ImageSetControllerTrust | undefined;
  readonly hub: HubProxy | undefined;

  private constructor(scope: Construct, id: string, file: FleetFile) {
    super(scope, id);
    const { clusters, imageSetControllerTrust } = file;
    // One chart and not one for each cluster: cdk8s takes time quadratic in the number of charts.
    const inChart = this.node.scopes.some((each) => Chart.isChart(each));
    const parent = (name: string): Construct =>
      inChart ? this : new Chart(this, name, { disableResourceNameHashes: true });
    const home = parent('clusters');
    this.clusters = clusters.flatMap((cluster) => {
      const { kind, name, namespace, props } = cluster;
      const own = namespace ? `${name}.${namespace}` : name;
      const construct =
        kind === OWN_CLUSTER ? new Construct(home, own) : new CONSTRUCTS[kind](home, own, props as never);
      const { objects, diagnostics } =
        kind === OWN_CLUSTER ? generateEntry(file, cluster) : { objects: [], diagnostics: cluster.diagnostics };
      const found = [...diagnostics, ...(cluster.marks.isPrivate ? [PRIVATE_CONTENT] : [])];
      const left = withoutAcknowledged(found, props);
      throwOrWarn(construct, kind, left);
      if (kind === OWN_CLUSTER) reportFindings(construct, () => left);
      for (const object of objects) emit(construct, object);
      return kind === OWN_CLUSTER ? [] : (construct as Cluster);
    });
    this.hub = file.hub && new HubProxy(home, '_hub', file.hub as unknown as HubProxyProps);
    this.hub?.applyTo(this);
    let patches: Construct | undefined;
    if (file.management) {
      const { management, diagnostics } = generateFleet(file);
      const own = new Construct((patches = parent('patches')), 'ManagementProxy');
      const found = diagnostics.filter(
        ({ fleetPath, severity }) => fleetPath?.[0] === 'management' || severity === 'error',
      );
      throwOrWarn(own, 'ManagementProxy', found);
      reportFindings(own, () => found);
      for (const object of management) emit(own, object);
    }
    const trust = imageSetControllerTrust as ImageSetControllerTrustProps | undefined;
    this.imageSetControllerTrust =
      trust && new ImageSetControllerTrust(patches ?? parent('patches'), 'ImageSetControllerTrust', trust);
  }
}
