/** Nodes that are set up by hand: kubeadm's own configuration, the units beside it, and the shell that runs it. */
import { type Field, fieldAt, type Manifest, type Place } from '../../core/documents';
import { splitEntries } from '../../core/network';
import { type Consumer, mergeRoutes, type Network, type Platform, type Route, type Topology } from '../../model';
import { apiServerRoutes, asGeneric, variablesAt } from '../../model/reading';
import { DEFAULT_SERVICES } from '../shared/cluster-api';
import {
  capAtWarning,
  endpointRoutes,
  fieldNear,
  flagIn,
  KUBEADM_CONFIGURATION,
  networksIn,
  nodeRoutes,
  runs,
  runtimeRoutes,
} from '../shared/hosts';

type Lookup = (flag: string, ...path: string[]) => Field | undefined;

/** `isKnown`: kubeadm's configuration or its command is in sight, so its default holds. */
function networksFrom(lookUp: Lookup, place: Place, isKnown: boolean): Network[] {
  return [
    ...networksIn('pods', lookUp('pod-network-cidr', 'networking', 'podSubnet'), place),
    ...networksIn(
      'services',
      lookUp('service-cidr', 'networking', 'serviceSubnet'),
      place,
      isKnown ? DEFAULT_SERVICES : undefined,
    ),
  ];
}

function controlPlaneRoutes(networks: readonly Network[], list: string): Route[] {
  return [
    ...asGeneric(capAtWarning(apiServerRoutes(networks))),
    ...nodeRoutes('API servers', networks, list, 'logs and exec fail on the other nodes'),
  ];
}

function readConfiguration(object: Manifest): Topology {
  const networks = networksFrom((_, ...path) => fieldAt(object, path), { object, path: [] }, true);
  const settings = [
    ...variablesAt(object, ['apiServer', 'extraEnvs'], (list) => controlPlaneRoutes(networks, list)),
    ...['controllerManager', 'scheduler'].flatMap((key) =>
      variablesAt(object, [key, 'extraEnvs'], (list) =>
        nodeRoutes('controllers', networks, list, 'they cannot reach the API server'),
      ),
    ),
  ];
  return {
    role: 'cluster',
    object,
    parts: [],
    networks,
    routes: mergeRoutes(settings.flatMap(({ routes }) => routes)),
    settings,
    trust: [],
  };
}

const consumer: Consumer = (setting, inventory) => {
  const { service = '', prefix, place, noProxy, commands } = setting;
  const hasConfiguration = inventory.beside(KUBEADM_CONFIGURATION, place.object).length > 0;
  // Every login has these, also the one that runs kubeadm.
  const isInit =
    runs(setting, /\bkubeadm init\b/) || (hasConfiguration && /etc\/(environment|profile)/.test(setting.file ?? ''));
  const joined = /\bkubeadm join ([^\s-]\S*)/.exec(commands.join('\n'))?.[1];
  if (prefix !== '' || !(isInit || joined || ['containerd', 'crio', 'kubelet'].includes(service))) return undefined;
  const lookUp: Lookup = (flag, ...path) =>
    flagIn(setting, flag) ?? fieldNear(place.object, KUBEADM_CONFIGURATION, path, inventory);
  const networks = networksFrom(lookUp, place, hasConfiguration || (isInit && !flagIn(setting, 'config')));
  if (service !== '' && service !== 'kubelet') return { routes: runtimeRoutes(networks) };
  const address =
    flagIn(setting, 'apiserver-advertise-address') ??
    fieldNear(place.object, 'InitConfiguration.kubeadm.k8s.io', ['localAPIEndpoint', 'advertiseAddress'], inventory);
  const endpoint = endpointRoutes(
    joined === undefined
      ? (lookUp('control-plane-endpoint', 'controlPlaneEndpoint') ?? address)
      : { value: joined, place },
  );
  // kubeadm copies the variables of its shell into the control plane's pods.
  const ofOthers = splitEntries(noProxy.text)
    .filter((entry) => entry !== address?.value)
    .join(',');
  if (isInit) return { routes: [...endpoint, ...controlPlaneRoutes(networks, ofOthers)] };
  return {
    routes:
      endpoint.length > 0
        ? endpoint
        : nodeRoutes(
            'kubelets',
            networks,
            noProxy.text,
            'they never join, unless they dial the API server by a name that is listed',
          ),
  };
};

export const plainKubeadm: Platform = {
  id: 'plain-kubeadm',
  formats: [
    {
      name: 'Plain kubeadm',
      judged: '`extraEnvs`; units of containerd, CRI-O and the kubelet; the shell that runs `kubeadm init` or `join`',
      notJudged: 'node addresses that no file shows',
    },
  ],
  readers: { [KUBEADM_CONFIGURATION]: readConfiguration },
  consumer,
};
