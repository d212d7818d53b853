/** MicroK8s: the files of a node, and the objects of its Cluster API providers. */
import type { Place } from '../../core/documents';
import type { Consumer, Network, Platform, Reader } from '../../model';
import { apiServerRoutes, asGeneric, mirrorRoutes, readBlock, USUAL_BLOCK } from '../../model/reading';
import { capAtWarning, networksIn, nodeRoutes, runs, runtimeRoutes } from '../shared/hosts';

function networksOfSnap(place: Place): Network[] {
  return [
    ...networksIn('pods', undefined, place, '10.1.0.0/16'),
    ...networksIn('services', undefined, place, '10.152.183.0/24'),
  ];
}

/** The bootstrap provider writes the three values into containerd's environment, and adds nothing. */
function readerAt(...path: string[]): Reader {
  return (object) => {
    const networks = networksOfSnap({ object, path: [] });
    const routes = [...runtimeRoutes(networks), ...mirrorRoutes(object)];
    const settings = readBlock(object, ['spec', ...path, 'initConfiguration'], USUAL_BLOCK, { routes });
    return { role: 'cluster', object, parts: [], networks, routes, settings, trust: [], isTemplate: true };
  };
}

/** Every daemon of the snap reads /etc/environment, so a script that sets it up there gives the API server the proxy too. */
const consumer: Consumer = (setting) => {
  const { file = '', place, noProxy, prefix } = setting;
  const networks = networksOfSnap(place);
  if (file.endsWith('containerd-env') || setting.service?.startsWith('microk8s.daemon-containerd'))
    return { routes: runtimeRoutes(networks) };
  if (prefix !== '' || !(file.includes('microk8s') || runs(setting, /\bsnap install microk8s\b/))) return undefined;
  return {
    routes: [
      ...asGeneric(capAtWarning(apiServerRoutes(networks))),
      ...nodeRoutes('API servers', networks, noProxy.text, 'logs and exec fail'),
    ],
  };
};

export const microk8s: Platform = {
  id: 'microk8s',
  formats: [
    {
      name: 'MicroK8s',
      judged: "`containerd-env` and the providers' blocks, against its default networks",
      notJudged: 'other networks',
    },
  ],
  readers: {
    'MicroK8sControlPlane.controlplane.cluster.x-k8s.io': readerAt('controlPlaneConfig'),
    'MicroK8sConfigTemplate.bootstrap.cluster.x-k8s.io': readerAt('template', 'spec'),
    'MicroK8sConfig.bootstrap.cluster.x-k8s.io': readerAt(),
  },
  consumer,
};
