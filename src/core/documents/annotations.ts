/** Inputs that no manifest has a field for. Constructs write them, readers take them up, and people may type them. */
import { splitEntries } from '../network';
import { mapAt, setAt } from '../values';
import { type Field, fieldAt, type Manifest, partOf } from './manifest';

export const ANNOTATION_PREFIX = 'cdk8s-noproxy/';
export const ACKNOWLEDGE_PREFIX = `${ANNOTATION_PREFIX}acknowledge.`;

export const ANNOTATIONS = {
  apiHost: 'cdk8s-noproxy/api-host',
  loadBalancers: 'cdk8s-noproxy/load-balancers',
  machines: 'cdk8s-noproxy/machines',
  supervisor: 'cdk8s-noproxy/supervisor',
  pods: 'cdk8s-noproxy/pods',
  services: 'cdk8s-noproxy/services',
  serviceDomain: 'cdk8s-noproxy/service-domain',
  registryMirrors: 'cdk8s-noproxy/registry-mirrors',
  infrastructureHosts: 'cdk8s-noproxy/infrastructure-hosts',
} as const;

/** `credentials.revision`, on a cluster or a pod template. It tells that a login changes where no manifest shows the login. */
export const LOGIN_REVISION = 'cdk8s-noproxy/login-revision';

/** The Secret from which a policy around this object fills in the proxy's login. The policy holds the object whole. */
export const LOGIN_SECRET = 'cdk8s-noproxy/login-secret';

/** On a cluster that `import` has stored: what it moved into the fleet file, as JSON. It never reaches the output. */
export const IMPORTED = 'cdk8s-noproxy/imported';

/** The label with which a namespace opts in to the admission policy. */
export const INJECT_NAMESPACE = 'cdk8s-noproxy/inject';

/** By the key of an annotation, what each of its comma-separated items may be. */
export type AnnotationValues = Readonly<Record<string, 'range' | 'host' | 'text' | readonly string[]>>;

export const GENERAL_ANNOTATIONS: AnnotationValues = {
  ...Object.fromEntries(Object.values(ANNOTATIONS).map((key) => [key, 'range'])),
  [ANNOTATIONS.apiHost]: 'host',
  [ANNOTATIONS.serviceDomain]: 'host',
  [ANNOTATIONS.registryMirrors]: 'text',
  [ANNOTATIONS.infrastructureHosts]: 'text',
  [LOGIN_REVISION]: 'text',
  [LOGIN_SECRET]: 'text',
  [IMPORTED]: 'text',
};

export function annotationsOf(object: Manifest): Record<string, unknown> {
  return mapAt(object, ['metadata', 'annotations']);
}

export function annotation(object: Manifest, key: string): Field | undefined {
  return fieldAt(object, ['metadata', 'annotations', key]);
}

/** The items of an annotation that holds a list. */
export function annotationItems(object: Manifest, key: string): Field[] {
  const field = annotation(object, key);
  return field ? splitEntries(field.value).map((item) => partOf(field, item)) : [];
}

/** Writes nothing for an absent or empty value. */
export function annotate(object: Manifest, key: string, value: string | readonly string[] | undefined): void {
  const text = typeof value === 'object' ? value.toSorted().join(',') : value;
  if (text) setAt(object, ['metadata', 'annotations', key], text);
}

export function acknowledge(object: Manifest, reasons: Readonly<Record<string, string>> = {}): void {
  for (const rule of Object.keys(reasons).sort()) annotate(object, `${ACKNOWLEDGE_PREFIX}${rule}`, reasons[rule]);
}

export function isAcknowledged(object: Manifest, rule: string): boolean {
  return Boolean(annotation(object, `${ACKNOWLEDGE_PREFIX}${rule}`)?.value.trim());
}
