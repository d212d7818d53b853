/** Reads a Cluster with a class of one's own, as the cluster without a class that it renders to. */
import type { Inventory, Manifest, Place } from '../../../core/documents';
import { quote, stringAt, unique, uniqueBy, valueAt } from '../../../core/values';
import type { MissingInput, Reader, ReadOptions } from '../../../model';
import { failing, suppliedNetworkRoutes } from '../../../model/reading';
import { type KubeadmTopology, readKubeadmCluster } from '../kubeadm/read';
import { classNameOf, TOPOLOGY } from '../vks/classes';
import { hasOwnClass, ownVariableOf, readOwnVariable } from './own-variable';
import { isBootstrap } from './patch';
import { renderClass, type Rendered } from './render';

/** Its `machines` and `pools` are the rendered ones, and its `parts` the class and its templates. */
export interface ClassTopology extends KubeadmTopology {
  readonly rendered: Rendered;
  /** What was read of the rendered objects alone. */
  readonly plain: KubeadmTopology;
}

/** What would change the files and commands that a node needs. */
const MATTERS = /(?<!kube-?)proxy|ignition|cri-?o\b|\b(curl|wget|apt|apt-get|dnf|yum|zypper)\b/i;

function gapsOf(object: Manifest, { owner, uses, skipped }: Rendered): MissingInput[] {
  const [place, name] = [{ object, path: TOPOLOGY }, classNameOf(object)];
  const missing = `The class ${quote(name)} is not in the input.`;
  if (!owner) return [{ id: 'class-missing', data: { class: name }, place, missing }];
  const absent = uses.filter(({ template }) => !template);
  const ofTemplates = uniqueBy(absent, ({ ref }) => `${ref.kind} ${ref.name}`).map((use): MissingInput => {
    const data = { kind: use.ref.kind, name: use.ref.name };
    const missing = `The ${data.kind} ${data.name} of the class ${name} is not in the input.`;
    return { id: 'template-missing', data, place, missing, fix: isBootstrap(use) ? 'Include it.' : undefined };
  });
  const patchAt = ({ path }: Place): string | undefined => stringAt(owner, [...path.slice(0, 3), 'name']);
  const ofNodes = skipped.filter(({ use }) => isBootstrap(use)).map((each) => each.place);
  const ofPatches = uniqueBy(ofNodes, ({ path }) => path.join()).map((at): MissingInput => {
    const matters = MATTERS.test(JSON.stringify(valueAt(owner, at.path)));
    const missing = `The patch ${patchAt(at)} of the class ${name} cannot be evaluated, so what it gives the nodes is not known.`;
    const fix = matters
      ? 'Run check on the control plane and the templates that Cluster API has created from the class.'
      : undefined;
    return { id: 'patch-unknown', data: { patch: patchAt(at) }, place: at, missing, fix };
  });
  return [...ofTemplates, ...ofPatches];
}

export function readRendered(object: Manifest, inventory: Inventory, options: ReadOptions = {}): ClassTopology {
  const rendered = renderClass(object, inventory);
  const { cluster, owner, uses, objects, originOf } = rendered;
  const read = readKubeadmCluster(cluster, rendered.inventory, options);
  const none = { networks: [], routes: [], settings: [], trust: [], parts: [], machines: [], pools: [] };
  const plain = read ?? ({ ...none, role: 'cluster', object: cluster } as unknown as KubeadmTopology);
  const own = ownVariableOf(object);
  // Nothing tells that the class keeps the proxy from the control plane's kubelet.
  const machines = failing(suppliedNetworkRoutes(plain.networks, 'machines'), 'a control plane may never register');
  const isShown = plain.settings.length > 0 && plain.settings.every(({ noProxy }) => !noProxy.incomplete);
  const settings = own && !isShown ? readOwnVariable(object, own, [...plain.routes, ...machines]) : plain.settings;
  const given = [owner, ...uses.map(({ template }) => template), ...plain.parts];
  const parts = unique(given.filter((part): part is Manifest => part !== undefined && !objects.includes(part)));
  return { ...plain, object, settings, parts, gaps: gapsOf(object, rendered), originOf, rendered, plain };
}

export const readOwnClassCluster: Reader<ClassTopology> = (object, inventory, options) =>
  hasOwnClass(object, inventory) ? readRendered(object, inventory, options) : undefined;
