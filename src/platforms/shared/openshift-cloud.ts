import { domain, host } from '../../core/network';
import { direct, type Route } from '../../model';
import { metadataRoutes } from '../../reading';

/** What OpenShift exempts by itself on a cloud. `platform` is in either letter case. */
export function cloudRoutes(platform: string, awsRegion: string | undefined): Route[] {
  const name = platform.toLowerCase();
  const routes = metadataRoutes(name, 'error');
  if (name === 'azure') {
    routes.push(direct('nodes', "Azure's wire server", host('168.63.129.16'), 'they never report ready', 'info'));
  }
  if (name === 'aws' && awsRegion && /^[a-z0-9-]+$/.test(awsRegion)) {
    const suffix = awsRegion === 'us-east-1' ? '.ec2.internal' : `.${awsRegion}.compute.internal`;
    routes.push(direct('operators', 'nodes by name', domain(suffix), 'calls to node names fail'));
  }
  return routes;
}
