/** From `publishing` to `spec.services`. */
import { type Diagnostic, invalidProp } from '../../../core/documents';
import { expanded, parseIp } from '../../../core/network';
import { type Json, merge, type Path, quote, valueAt } from '../../../core/values';
import { accessOf, type Service } from '../hosted-endpoints';
import type { HostedProps } from './props';
import {
  hostlessMessage,
  OTHER_SERVICES,
  type OtherService,
  PUBLISHING_KEYS,
  sharingFault,
  strategyFault,
} from './publishing';

interface Strategy {
  readonly type: 'LoadBalancer' | 'NodePort' | 'Route';
  readonly host?: string;
  readonly nodePort?: number;
}

/** The CRD's pattern for a name. */
function isDottedName(host: string): boolean {
  return /^([a-z0-9-]+\.)+[a-z]{2,}$/.test(host);
}

function apiStrategy({ publishing, platform, apiServer = {} }: HostedProps): Strategy {
  const onPremises = ['Agent', 'None', 'IBMCloud'].includes(platform.type);
  const nodePorts = apiServer.nodePort !== undefined || (onPremises && apiServer.host !== undefined);
  const usual = nodePorts ? 'NodePort' : platform.type === 'Azure' && apiServer.host ? 'Route' : 'LoadBalancer';
  const type = (typeof publishing === 'string' ? publishing : publishing?.apiServer) ?? usual;
  // A load balancer's field takes no address, so an annotation holds that.
  const host = type === 'LoadBalancer' && parseIp(apiServer.host ?? '') ? undefined : apiServer.host;
  return { type, host, nodePort: apiServer.nodePort };
}

function otherStrategy(props: HostedProps, key: (typeof PUBLISHING_KEYS)[OtherService], api: Strategy): Strategy {
  const given = typeof props.publishing === 'string' ? undefined : props.publishing?.[key];
  const chosen: Strategy =
    typeof given === 'object' ? given : { type: given ?? (api.type === 'NodePort' ? 'NodePort' : 'Route') };
  if (chosen.host) return chosen;
  if (chosen.type === 'NodePort') return { ...chosen, host: api.type === 'NodePort' ? api.host : undefined };
  // Up to 4.20 Azure needs a host on each Route. These are the names that upstream's CLI gives them.
  const externalDomain = props.platform.type === 'Azure' && api.type === 'Route' && api.host?.replace(/^[^.]*\./, '');
  const spec = merge({ platform: props.platform }, valueAt(props.overrides, ['spec']));
  const isServed = key === 'oauth' || accessOf({ spec }) === 'Public';
  return chosen.type === 'Route' && externalDomain && isServed
    ? { ...chosen, host: `${key}-${props.name}.${externalDomain}` }
    : chosen;
}

function faultsOf(service: Service, { type, host, nodePort }: Strategy, prop: Path, platform: string): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const isApi = service === 'APIServer';
  if (host === undefined && (type === 'NodePort' || (isApi && type === 'Route'))) {
    const fix =
      type === 'Route' ? 'Give its DNS name.' : "Give a name or address that leads to the management cluster's nodes.";
    faults.push(invalidProp([...prop, 'host'], { message: hostlessMessage(service, type), fix }));
  }
  if (host !== undefined && !isDottedName(host) && !(type === 'NodePort' && parseIp(host))) {
    const fix = 'Use a name with a dot that ends in letters, such as api.example.com.';
    faults.push(
      invalidProp([...prop, 'host'], {
        message: `HyperShift does not take ${quote(host)} as the host of a ${type}.`,
        fix,
      }),
    );
  }
  if (nodePort !== undefined && type !== 'NodePort') {
    const message = `${service} is published as a ${type}, which has no node port.`;
    faults.push(invalidProp([...prop, 'nodePort'], { message, fix: 'Remove it, or publish as NodePort.' }));
  }
  const refused = strategyFault(platform, service, type);
  if (refused) faults.push(invalidProp(isApi ? ['publishing'] : prop, refused));
  return faults;
}

function toJson({ type, host, nodePort }: Strategy): Json {
  if (type === 'NodePort') {
    const ip = parseIp(host ?? '');
    // The 4.18 CRD takes IPv6 only as eight full groups.
    return { type, nodePort: { address: ip ? expanded(ip) : host, port: nodePort } };
  }
  return host === undefined ? { type } : { type, [type === 'Route' ? 'route' : 'loadBalancer']: { hostname: host } };
}

export function buildServices(props: HostedProps): { services: Json[]; diagnostics: Diagnostic[] } {
  const api = apiStrategy(props);
  const all: (readonly [Service, Strategy, Path])[] = [
    ['APIServer', api, ['apiServer']],
    ...OTHER_SERVICES.map((service) => {
      const key = PUBLISHING_KEYS[service];
      return [service, otherStrategy(props, key, api), ['publishing', key]] as const;
    }),
  ];
  // Services that take the API server's host share its faults, which are reported once.
  const own = all.filter(
    ([service, { type, host }]) =>
      service === 'APIServer' ||
      type !== 'NodePort' ||
      api.type !== type ||
      host !== api.host ||
      props.platform.type === 'AWS' ||
      props.platform.type === 'Azure',
  );
  const diagnostics = own.flatMap(([service, strategy, prop]) =>
    faultsOf(service, strategy, prop, props.platform.type),
  );
  all.forEach(([service, strategy, prop], index) => {
    const key = ({ type, host, nodePort }: Strategy): unknown => (type === 'NodePort' ? nodePort : host);
    const twin = all.slice(0, index).find(([, other]) => key(other) !== undefined && key(other) === key(strategy));
    const fault = twin && sharingFault(service, twin[0], String(key(strategy)));
    if (fault) diagnostics.push(invalidProp(prop, fault));
  });
  return {
    services: all.map(([service, strategy]) => ({ service, servicePublishingStrategy: toJson(strategy) })),
    diagnostics,
  };
}
