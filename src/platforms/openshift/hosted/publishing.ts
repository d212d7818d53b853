/** The ways of publishing a control plane's services that HyperShift refuses, though its CRD admits most of them. */
import type { Message, Path } from '../../../core/values';
import type { Service } from '../hosted-endpoints';

export const OTHER_SERVICES = ['Ignition', 'Konnectivity', 'OAuthServer'] as const;
export type OtherService = (typeof OTHER_SERVICES)[number];

/** The keys of the prop `publishing`. */
export const PUBLISHING_KEYS = { Ignition: 'ignition', Konnectivity: 'konnectivity', OAuthServer: 'oauth' } as const;

/** validateAWSConfig in the operator, the CRD's rules for Azure, and each service's own reconciler. */
function strategiesOf(platform: string, service: Service): readonly string[] | undefined {
  if (service === 'APIServer') return platform === 'AWS' ? ['LoadBalancer', 'Route'] : undefined;
  if (platform === 'Azure' && service === 'OAuthServer') return ['Route', 'LoadBalancer'];
  if (platform === 'AWS' || platform === 'Azure') return ['Route'];
  return service === 'Konnectivity' ? undefined : ['Route', 'NodePort'];
}

export function strategyFault(platform: string, service: Service, type: string): Message | undefined {
  const strategies = strategiesOf(platform, service);
  if (!strategies || strategies.includes(type)) return undefined;
  const message = `On ${platform}, ${service} cannot be published as a ${type}.`;
  return { message, fix: `Use ${strategies.join(' or ')}.` };
}

export function hostlessMessage(service: Service, type: string): string {
  return `${service} is published as a ${type}, which needs a host.`;
}

export function sharingFault(service: Service, other: Service, what: string): Message {
  return { message: `${service} and ${other} share ${what}.`, fix: 'Give each its own.' };
}

/** The props that decide how the services are published. */
export const PUBLISHING_PROPS: readonly Path[] = [['platform'], ['publishing']];
