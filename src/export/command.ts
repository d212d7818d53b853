import { throwErrors, toFinding } from '../core/documents';
import { addressAt, parseEntries } from '../core/network';
import { dumpDocuments, InputError, series, withoutNulls } from '../core/values';
import { readInput } from '../files/input';
import { reportUnreadable } from '../fleet/load';
import { chooseCluster, type ChosenCluster, planFor } from '../fleet/workloads';
import { generate } from '../generate/pipeline';
import { podPolicyRecipe } from '../generate/recipes';
import { deriveEntries, withRole } from '../model';
import { DEFAULT_SERVICE_DOMAIN } from '../model/reading';
import { kindReading } from '../platforms/generators';
import { EXIT, noteFinding, print } from '../terminal';
import { type ExportedProxy, exportProxy, helmValues } from '.';
import { POLICY_FORMATS } from './format-names';
import { FORMATS } from './formats';
import type { ExportProxyProps } from './props';

interface Options extends Pick<ExportProxyProps, 'clients' | 'dockerBridge'> {
  readonly cluster: string;
  readonly format: ExportProxyProps['format'] | (typeof POLICY_FORMATS)[number];
  readonly manifests?: readonly string[];
  readonly kubernetesVersion?: string;
}

function policyOf(
  chosen: ChosenCluster,
  { format, clients, manifests: paths, kubernetesVersion }: Omit<Options, 'cluster'>,
): ExportedProxy {
  const input = paths && readInput(paths, { keepsManifests: true });
  if (input) reportUnreadable(input);
  if (input?.unreadable.length)
    throw new InputError(
      'No policy was written, because it would lack the Services in what could not be read. Correct --manifests.',
    );
  const recipe = podPolicyRecipe({ cluster: chosen.topology, manifests: [...(input?.origins.keys() ?? [])] });
  const { objects, diagnostics } = generate(recipe, {
    ...planFor(chosen, clients, '', true).props,
    format,
    kubernetesVersion,
  });
  throwErrors(`The policy of ${chosen.cluster.name}`, diagnostics);
  // Whoever applies the file may not have seen the warning.
  const notes = diagnostics.flatMap(({ id, message, fix }) =>
    id === 'off-by-default' ? `# ${message}\n# ${fix}\n` : [],
  );
  return { text: notes.join('') + dumpDocuments(objects), findings: diagnostics.map(toFinding) };
}

function exportOf(chosen: ChosenCluster, options: Omit<Options, 'cluster'>): ExportedProxy {
  const { cluster, topology, proxy } = chosen;
  if (!proxy) throw new InputError(`The cluster ${cluster.name} has no proxy, so there is nothing to export.`);
  const { format, manifests, kubernetesVersion, ...shared } = options;
  const isPolicy = format === 'admission-policy' || format === 'kyverno-policy';
  if (!isPolicy && (manifests ?? kubernetesVersion))
    throw new InputError(`Only ${series(POLICY_FORMATS)} take --manifests and --kubernetes-version.`);
  if (isPolicy || format === 'helm-values') {
    if (options.dockerBridge)
      throw new InputError('This format is for pods, which do not use a Docker bridge. Remove --docker-bridge.');
    return isPolicy ? policyOf(chosen, options) : helmValues(planFor(chosen, options.clients, '', true));
  }
  const { object, routes, settings, networks } = topology;
  // Out here no platform adds its own entries, and some clients need the API server's Service beside its CIDR.
  const forAnyClient = format !== 'systemd' && FORMATS[format].clients !== undefined;
  const apiService = withRole(networks, 'services')
    .slice(0, forAnyClient ? 1 : 0)
    .map(({ cidr }) => addressAt(cidr, 1n).text);
  // A client that is given an absolute name keeps its final dot, as Flux's controllers do.
  const absolute = forAnyClient ? [`.${topology.serviceDomain?.value ?? DEFAULT_SERVICE_DOMAIN}.`] : [];
  return exportProxy({
    ...shared,
    format,
    proxy,
    noProxy: deriveEntries(routes, [...parseEntries(settings[0]?.noProxy.text), ...apiService, ...absolute]),
    name: cluster.name,
    namespace: cluster.namespace,
    ...withoutNulls(kindReading(topology.platform)?.exportProps?.(object)),
    acknowledge: cluster.props.acknowledge as ExportProxyProps['acknowledge'],
  });
}

export function run(path: string, { cluster, ...options }: Options): number {
  const { text, findings } = exportOf(chooseCluster(path, cluster), options);
  findings.forEach(noteFinding);
  print(text);
  return EXIT.clean;
}
