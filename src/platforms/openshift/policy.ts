/** An ACM Policy around an object of the hub, which fills in the proxy's login from a Secret there. */
import {
  annotate,
  annotation,
  ANNOTATION_PREFIX,
  annotationsOf,
  type Diagnostic,
  invalidProp,
  kindOf,
  LOGIN_SECRET,
  type Manifest,
  manifest,
  nameOf,
  namespaceOf,
} from '../../core/documents';
import { splitProxyUrl, withUserinfo } from '../../core/network';
import { clone, type Json, mapAt, type Path, setAt, stringsIn, valueAt, withoutNulls } from '../../core/values';
import { isLive } from '../../model/comparison';
import { type Generated, preventPruning, type ProxyRequest, validateInlineLogin } from '../../model/writing';

const GROUP = 'policy.open-cluster-management.io';
const CLUSTER_GROUP = 'cluster.open-cluster-management.io';
const HELD_POLICY = ['spec', 'policy-templates', 0, 'objectDefinition'];
const HELD_OBJECT = [...HELD_POLICY, 'spec', 'object-templates', 0, 'objectDefinition'];

/** The others lie in the namespace of a managed cluster, from which ACM deletes every Policy. */
const KINDS = ['HostedCluster', 'Proxy', 'InfraEnv'];

const homeOf = (object: Manifest): string => namespaceOf(object) ?? (object.kind === 'Proxy' ? 'openshift-config' : '');
const policyNameOf = (object: Manifest): string =>
  object.kind === 'HostedCluster' ? nameOf(object) : `${nameOf(object)}-${kindOf(object).toLowerCase()}`;

/** A missing key gives an empty text, which would roll every node onto a URL without a login. So `index` fails then. */
function templateFor(object: Manifest, secret: string): string {
  return `{{ or (fromSecret "${homeOf(object)}" "${secret}" "login" | base64dec | trim) (index "no login" 9) }}`;
}

/** How a template writes the two braces that would start one. */
const BRACES = '{{ `{{` }}';

/** In keys and values alike. JSON has two braces in a row only within a string. */
function replaced(object: Manifest, text: string, by: string): Manifest {
  return JSON.parse(JSON.stringify(object).replaceAll(text, by)) as Manifest;
}

function urlsWithLogin(object: Manifest): [Path, string][] {
  return stringsIn(object).filter(
    ([path, url]) => /^https?Proxy$/.test(String(path.at(-1))) && splitProxyUrl(url).userinfo,
  );
}

/** What sends the Policy to the hub itself. */
function placementOf(object: Manifest, { preventPruning: isKept }: ProxyRequest): Manifest[] {
  const [name, namespace] = [policyNameOf(object), homeOf(object)];
  const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels: { 'local-cluster': 'true' } } } }];
  const placement = manifest(`${CLUSTER_GROUP}/v1beta1`, 'Placement', `${name}-policy`, namespace, {
    spec: { clusterSets: ['global'], predicates },
  });
  const binding = manifest(`${GROUP}/v1`, 'PlacementBinding', `${name}-policy`, namespace, {
    placementRef: { apiGroup: CLUSTER_GROUP, kind: 'Placement', name: nameOf(placement) },
    subjects: [{ apiGroup: GROUP, kind: 'Policy', name }],
  });
  const set = manifest(`${CLUSTER_GROUP}/v1beta2`, 'ManagedClusterSetBinding', 'global', namespace, {
    spec: { clusterSet: 'global' },
  });
  // Every policy of the namespace shares the last.
  for (const each of isKept ? [placement, binding, set] : [set]) preventPruning(each);
  return [placement, binding, set];
}

function* validateHome(object: Manifest): Generator<Diagnostic> {
  const [kind, name, namespace] = [kindOf(object), policyNameOf(object), homeOf(object)];
  const refuse = (id: string, message: string, fix: string): Diagnostic =>
    invalidProp(['proxy', 'credentials'], { id, data: { name }, message, fix });
  const homeless = `The ${kind} has no namespace, in which its Policy would find the Secret.`;
  if (!namespace) yield refuse('policy-without-namespace', homeless, 'Give it one.');
  const deleted = `ACM deletes a Policy in ${namespace}, once that is the namespace of a managed cluster.`;
  if (namespace === nameOf(object))
    yield refuse('policy-in-cluster-namespace', deleted, `Give the ${kind} a namespace that differs from its name.`);
  const tooLong = `ACM refuses the Policy ${namespace}/${name}, as the two names have more than 62 characters.`;
  if (namespace.length + name.length > 62)
    yield refuse('long-policy-name', tooLong, 'Shorten the name or the namespace.');
}

/** For an object whose URLs cannot refer to a Secret: the request with the URLs to write, and what else that takes. */
export function withInlineLogin(
  object: Manifest,
  request: ProxyRequest,
  what: string,
): Generated & { request: ProxyRequest } {
  const { credentials } = request;
  const canBeWrapped = KINDS.includes(kindOf(object));
  delete annotationsOf(object)[LOGIN_SECRET];
  if (credentials?.kind !== 'secret' || !credentials.byPolicy || !canBeWrapped) {
    const policy =
      object.kind === 'HostedCluster' ? " On a hub with ACM, add deliver: 'acm-policy' next to secretName." : '';
    const diagnostics = validateInlineLogin(request, what).map((each) => ({ ...each, fix: each.fix + policy }));
    return { request, objects: [], diagnostics };
  }
  annotate(object, LOGIN_SECRET, credentials.secretName);
  const login = templateFor(object, credentials.secretName);
  const [httpProxy, httpsProxy] = [withUserinfo(request.httpProxy, login), withUserinfo(request.httpsProxy, login)];
  return {
    request: { ...request, httpProxy, httpsProxy },
    objects: placementOf(object, request),
    diagnostics: [...validateHome(object)],
  };
}

/** An object as it is written out: within its Policy, if it needs one. */
export function delivered(object: Manifest): Manifest {
  const urls = annotation(object, LOGIN_SECRET) ? urlsWithLogin(object) : [];
  if (!urls.some(([, url]) => url.includes('fromSecret'))) return object;
  const [name, namespace] = [policyNameOf(object), homeOf(object)];
  const objectDefinition = replaced(object, '{{', BRACES);
  for (const [path, url] of urls) setAt(objectDefinition, path, url);
  // With mustonlyhave, ACM would take away the infraID and the clusterID that the operator writes.
  const template = { complianceType: 'musthave', recordDiff: 'None', objectDefinition };
  const spec = {
    remediationAction: 'enforce',
    severity: 'high',
    pruneObjectBehavior: 'None',
    'object-templates': [template],
  };
  // The policies of all namespaces meet in that of the hub's own ManagedCluster.
  const inner = manifest(`${GROUP}/v1`, 'ConfigurationPolicy', `${namespace}-${name}`, undefined, { spec });
  const annotations = Object.entries(annotationsOf(object)).filter(([key]) => !key.startsWith(ANNOTATION_PREFIX));
  return withoutNulls({
    apiVersion: `${GROUP}/v1`,
    kind: 'Policy',
    metadata: {
      name,
      namespace,
      labels: valueAt(object, ['metadata', 'labels']),
      annotations: annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
    },
    // Argo CD would take ACM's copies of the Policy for its own, if they had its labels.
    spec: {
      disabled: false,
      remediationAction: 'enforce',
      copyPolicyMetadata: false,
      'policy-templates': [{ objectDefinition: inner }],
    },
  });
}

/** The reverse of `delivered`. */
export function unwrapped(object: Manifest): Manifest {
  const inner: Json = object.kind === 'Policy' ? mapAt(object, HELD_OBJECT) : {};
  return annotation(inner, LOGIN_SECRET) ? replaced(inner, BRACES, '{{') : object;
}

/** For `import`: the object that a Policy of ours holds, or one that such a Policy has made, without the login that it filled in. */
export function asDeclared(object: Manifest): Manifest {
  const secret = annotation(object, LOGIN_SECRET)?.value;
  if (!secret) return isLive(object) ? object : unwrapped(object);
  const copy = clone(object);
  for (const [path, url] of urlsWithLogin(copy)) setAt(copy, path, withUserinfo(url, templateFor(object, secret)));
  return copy;
}

/** As a fleet file has them. */
export function policyCredentialsOf(object: Manifest): Json | undefined {
  const secretName = annotation(object, LOGIN_SECRET)?.value;
  return secretName ? { secretName, deliver: 'acm-policy' } : undefined;
}
