import { addressAt, parseEntries } from '../core/network';
import { InputError, withoutNulls } from '../core/values';
import { chooseCluster, type ChosenCluster, planFor } from '../fleet/workloads';
import { deriveEntries, withRole } from '../model';
import { DEFAULT_SERVICE_DOMAIN } from '../model/reading';
import { kindReading } from '../platforms/generators';
import { EXIT, noteFinding, print } from '../terminal';
import { type ExportedProxy, exportProxy, helmValues } from '.';
import { FORMATS } from './formats';
import type { ExportProxyProps } from './props';

interface Options extends Pick<ExportProxyProps, 'format' | 'clients' | 'dockerBridge'> {
  readonly cluster: string;
}

function exportOf(chosen: ChosenCluster, options: Omit<Options, 'cluster'>): ExportedProxy {
  const { cluster, topology, proxy } = chosen;
  if (!proxy) throw new InputError(`The cluster ${cluster.name} has no proxy, so there is nothing to export.`);
  if (options.format === 'helm-values') {
    if (options.dockerBridge)
      throw new InputError("A chart's pods are on no Docker bridge. Leave --docker-bridge out.");
    return helmValues(planFor(chosen, options.clients, '', true));
  }
  const { object, routes, settings, networks } = topology;
  // Out here no platform adds its own entries, and some clients need the API server's Service beside its CIDR.
  const forAnyClient = options.format !== 'systemd' && FORMATS[options.format].clients !== undefined;
  const apiService = withRole(networks, 'services')
    .slice(0, forAnyClient ? 1 : 0)
    .map(({ cidr }) => addressAt(cidr, 1n).text);
  // A client that is given an absolute name keeps its final dot, as Flux's controllers do.
  const absolute = forAnyClient ? [`.${topology.serviceDomain?.value ?? DEFAULT_SERVICE_DOMAIN}.`] : [];
  return exportProxy({
    ...options,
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
