import { parseIp } from '../../../core/network';
import { setAt } from '../../../core/values';
import { entryOf } from '../../../model';
import { type Generated, listFor, type ProxyRequest, secretCredentialsRefusal, urlsFor } from '../../../model/writing';
import { type HostedTopology, PROXY } from './read';
import { tripsForwarder, wantedVia } from './routes';
import { trustOnHostedCluster } from './trust';

function listToWrite(topology: HostedTopology, request: ProxyRequest): string {
  const { routes, builtIn, forwarder, verdicts, settings } = topology;
  if (wantedVia(topology.object) === 'proxy') {
    // The platform adds these behind the forwarder's back, so leaving them out loses nothing.
    const harmless = routes.filter((route) => !builtIn.includes(route) || !tripsForwarder(entryOf(route), forwarder));
    return listFor(settings[0], harmless, request);
  }
  // The advertise address, written out, is the one entry that every operator takes for "direct".
  const alreadyDirect = settings[0]?.httpsProxy && verdicts.every(({ via }) => via === 'direct');
  const literal = alreadyDirect || !parseIp(forwarder.advertiseAddress) ? [] : [forwarder.advertiseAddress];
  const listed = settings[0]?.noProxy.text.split(',') ?? [];
  return listFor(
    settings[0],
    routes,
    request,
    literal.filter((entry) => !listed.includes(entry)),
  );
}

export function configureHostedCluster(topology: HostedTopology, request: ProxyRequest): Generated {
  const { object, settings } = topology;
  const [httpProxy, httpsProxy] = urlsFor(settings[0], request);
  const noProxy = listToWrite(topology, request);
  setAt(object, [...PROXY, 'httpProxy'], httpProxy);
  setAt(object, [...PROXY, 'httpsProxy'], httpsProxy);
  if (noProxy !== (settings[0]?.noProxy.text ?? '')) setAt(object, [...PROXY, 'noProxy'], noProxy);
  const { objects, diagnostics } = trustOnHostedCluster(topology, request);
  return { objects, diagnostics: [...secretCredentialsRefusal(request, 'HyperShift'), ...diagnostics] };
}
