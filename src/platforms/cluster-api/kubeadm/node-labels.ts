/** A label reaches a node from its kubelet, which may not set Kubernetes' own, or from Cluster API, which sets only a few. */
import { type Diagnostic, invalidProp } from '../../../core/documents';
import { compareText, type Path } from '../../../core/values';

/** GetManagedLabels in Cluster API's util/labels. */
const FROM_MACHINE = /^(node-role\.kubernetes\.io|(.+\.)?(node-restriction\.kubernetes|node\.cluster\.x-k8s)\.io)\//;
const RESERVED = /^(.+\.)?(kubernetes|k8s)\.io\//;
/** IsKubeletLabel in k8s.io/kubelet, less those that the kubelet works out itself. */
const OPEN_TO_KUBELET = /^((.+\.)?(kubelet|node)\.kubernetes\.io\/|topology\.kubernetes\.io\/(zone|region)$)/;

type Labels = Readonly<Record<string, string>>;

export function machineLabels(labels: Labels = {}): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => FROM_MACHINE.test(key)));
}

/** The kubelet's flags, with the labels after those that they have. */
export function withLabelsFlag(flags: Labels, labels: Labels = {}): Labels {
  const own = Object.entries(labels).flatMap(([key, value]) => (FROM_MACHINE.test(key) ? [] : `${key}=${value}`));
  const all = [flags['node-labels'], ...own.sort(compareText)].filter(Boolean);
  return own.length > 0 ? { ...flags, 'node-labels': all.join(',') } : flags;
}

export function validateNodeLabels(labels: Labels = {}, prop: Path): Diagnostic[] {
  const refused = Object.keys(labels).filter(
    (key) => RESERVED.test(key) && !FROM_MACHINE.test(key) && !OPEN_TO_KUBELET.test(key),
  );
  return refused.map((key) => {
    const message = `Kubernetes reserves the label ${key}, and a kubelet that is given it may not start.`;
    const fix = 'Use a prefix of your own, or node-role.kubernetes.io/.';
    return invalidProp([...prop, key], { id: 'reserved-label', data: { key }, message, fix });
  });
}
