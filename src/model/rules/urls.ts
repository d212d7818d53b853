/** The rules on a proxy's URLs and their logins. */
import { eachSetting, isActive, isLive, isOnLoopback, isRejected, type ProxySetting, type Rule, urlFields } from '..';
import { type Field, isInSecret, type Problem, type Severity } from '../../core/documents';
import { hasPassword, portOf, showUrl, splitProxyUrl, validateProxyUrl } from '../../core/network';
import { capitalize, hasPlaceholder, quote, valueAt } from '../../core/values';

export const rejectedByPlatform: Rule = {
  id: 'rejected-by-platform',
  summary: "The platform's own validation refuses the proxy. That may show only after the cluster is made.",
  remedy: 'Write the URLs and noProxy in the form that the finding names.',
  checksPatches: true,
  check: ({ settings }) => settings.flatMap(({ rejections = [] }) => rejections),
};

/** `tcp` is how PHP's streams name an HTTP proxy. */
const KNOWN_SCHEME = /^(https?|socks(4a?|5h?)?|tcp):\/\//i;
/** What is left at the start of a URL whose scheme is unknown, is written twice, or has lost its `://`. */
const BROKEN_SCHEME = /^([a-z][a-z\d+.-]*:\/\/|[a-z\d]{0,7}[:;]?\/\/|https?[:;]?[/\\])/i;

function validateUrl({ value, place }: Field, { schemeIsOptional }: ProxySetting): Problem[] {
  const { scheme, userinfo = '' } = splitProxyUrl(value);
  const url = showUrl(value);
  const invalid = (id: string, severity: Severity, message: string, fix: string): Problem[] => [
    { id, data: { url }, severity, message, fix, place },
  ];
  // Quotes that a shell would have taken off stay in YAML, in Kustomize's files and within other quotes.
  if (/[“”„‘’]|^\\?["']|["']$/.test(value)) {
    const message = 'The proxy URL has typographic or stray quotes within its value, so it does not parse.';
    return invalid('quoted-url', 'error', message, 'Remove them.');
  }
  if (BROKEN_SCHEME.test(value.replace(KNOWN_SCHEME, ''))) {
    const message = "The proxy URL's scheme is mistyped, so clients refuse the URL or connect to the wrong host.";
    return invalid('mistyped-scheme', 'error', message, 'Correct the start of the URL to http://.');
  }
  if (/(^|:)'.+'(:|$)/.test(userinfo)) {
    const message = 'The login has quotes around a part of it, which are sent to the proxy as they are.';
    return invalid('quoted-login', 'warning', message, 'Remove them, and percent-encode what they were to protect.');
  }
  if (/[\s#/?\\"<>^`{|}[\]]|%(?![0-9a-f]{2})/i.test(userinfo)) {
    const message = `The login in ${quote(url)} has a character that ends or breaks a URL.`;
    return invalid('unencoded-login', 'error', message, 'Percent-encode the user name and the password.');
  }
  if (userinfo.includes('@')) {
    const message = `The login in ${quote(url)} has a raw @. Go accepts that, but curl and other clients fail.`;
    return invalid('unencoded-at-sign', 'warning', message, 'Percent-encode it as %40.');
  }
  // `echo` leaves a line break at the end of a Secret's value, which some clients trim and some do not.
  const error = validateProxyUrl(value);
  if (error) return [{ ...error, severity: validateProxyUrl(value.trim()) ? 'error' : 'warning', place }];
  if (scheme || schemeIsOptional) return [];
  const message = `The proxy ${quote(url)} has no scheme. Go and curl assume http://, and other clients fail.`;
  return invalid('assumed-scheme', 'warning', message, `Write ${quote(`http://${url}`)}.`);
}

const invalidProxyUrl: Rule = {
  id: 'invalid-proxy-url',
  summary:
    'A proxy URL cannot be used: a bad scheme, host or port, stray quotes, or a login that is not percent-encoded.',
  remedy: 'Write it as http://proxy.example.com:3128.',
  checksPatches: true,
  check: eachSetting((setting) =>
    urlFields(setting)
      .filter(({ value, place }) => !hasPlaceholder(value) && !isRejected(setting, place))
      .flatMap((url) => validateUrl(url, setting)),
  ),
};

const PLAIN_PORTS = [80, 800, 3128, 8000, 8080, 8118, 8888];

const proxyScheme: Rule = {
  id: 'proxy-scheme',
  summary:
    "A proxy URL starts with https:// on a plain proxy's port. The scheme says how to talk to the proxy, not what it carries.",
  remedy: 'Use http://, unless the proxy really speaks TLS on that port.',
  checksPatches: true,
  check: eachSetting((setting, { role }) =>
    urlFields(setting).flatMap(({ value, place }): Problem[] => {
      const url = splitProxyUrl(value);
      if (url.scheme !== 'https') return [];
      const plain = splitProxyUrl(setting.httpProxy?.value ?? '');
      const samePort = plain.scheme === 'http' && plain.host === url.host && portOf(plain) === portOf(url);
      if (!samePort && !PLAIN_PORTS.includes(portOf(url))) return [];
      const rewrite = (text: string): string => text.replace(/https:\/\//i, 'http://');
      const message = `${showUrl(value)} makes clients speak TLS to the proxy itself, on ${samePort ? 'the port that its http:// URL uses' : "a plain proxy's port"}. That is rarely meant, and then every request fails.`;
      const isSure = samePort && role === 'cluster' && place.text === undefined;
      const edits = isSure ? [{ kind: 'rewrite', place, rewrite } as const] : undefined;
      const [data, fix] = [{ url: showUrl(value) }, `Write ${rewrite(showUrl(value))}.`];
      return [{ id: 'tls-to-plain-port', data, severity: 'warning', message, fix, place, edits }];
    }),
  ),
};

const OWN_NODE = 'each node itself, so nothing answers unless every node runs a proxy';

const loopbackProxy: Rule = {
  id: 'loopback-proxy',
  summary:
    'A pod, a container or a node is given a proxy on localhost. There, localhost is the pod, container or node itself, and not your machine.',
  remedy: 'Use an address of the proxy that can be reached from there.',
  checksPatches: true,
  check: eachSetting((setting, { role }) => {
    const { loopback = role === 'cluster' ? ({ is: OWN_NODE, severity: 'warning' } as const) : undefined } = setting;
    const url = loopback && urlFields(setting).find(isOnLoopback);
    if (!url) return [];
    const message = `The proxy ${showUrl(url.value)} is on loopback, which is ${loopback.is}.`;
    const [data, fix] = [{ url: showUrl(url.value) }, loopbackProxy.remedy];
    return [{ id: 'on-loopback', data, severity: loopback.severity, message, fix, place: url.place }];
  }),
};

export const incompleteProxy: Rule = {
  id: 'incomplete-proxy',
  summary:
    'A proxy setting does little or nothing: noProxy without a URL, no HTTPS proxy, or an object that the platform never reads.',
  remedy: 'Set both URLs, or remove the block.',
  check: eachSetting((setting, { role }) => {
    const { label, place, httpProxy, httpsProxy, hiddenUrls, rejections = [], clients } = setting;
    if (setting.isFragment) return [];
    const whose = label.includes(' ') ? capitalize(label) : label;
    const common = { data: { setting: label }, severity: 'warning' } as const;
    if (!isActive(setting) && rejections.length === 0 && setting.noProxy.text !== '') {
      const message = `${whose} has noProxy entries but no proxy URL, so it does nothing.`;
      return [{ ...common, id: 'no-url', message, fix: 'Set both URLs, or remove the block.', place }];
    }
    const fallsBack = clients.every((client) => ['node', 'ruby', 'busybox-wget', 'go-1.10'].includes(client));
    if (!httpProxy || httpsProxy || hiddenUrls || fallsBack || isRejected(setting, place)) return [];
    const message = `${whose} has a proxy only for plain HTTP, so all HTTPS requests bypass the proxy.`;
    const fix = 'Set the HTTPS proxy (httpsProxy, HTTPS_PROXY) too.';
    // One variable alone, where nothing shows a call, is usually meant for one program's own requests.
    const isLone =
      role === 'settings' && !setting.noProxy.text && setting.routes.some(({ isPrecaution }) => isPrecaution);
    return [
      { ...common, id: 'no-https-proxy', severity: isLone ? 'info' : 'warning', message, fix, place: httpProxy.place },
    ];
  }),
};

export function exposedPassword({ place }: Field, takesSecret = false): Problem[] {
  if (isInSecret(place)) return [];
  const message =
    "The proxy's password is written here, so anyone who can read this object or its repository has the credentials.";
  const fix = takesSecret
    ? 'Take the value from a Secret, and change the password.'
    : 'This field cannot refer to a Secret: keep a placeholder in Git, and have a tool such as Vault fill it in.';
  return [{ id: 'password', severity: 'warning', message, fix, place, prop: ['proxy', 'credentials'] }];
}

export const exposedCredentials: Rule = {
  id: 'exposed-credentials',
  summary:
    "The proxy's password is written outside a Secret. Constructs refuse to write a password even into a Secret, because their output goes into Git.",
  remedy: 'Use a Secret or a placeholder. Where the platform takes neither, acknowledge the finding.',
  checksPatches: true,
  check: eachSetting((setting) => {
    const url = urlFields(setting).find(({ value }) => hasPassword(value));
    return url ? exposedPassword(url, setting.takesSecret) : [];
  }),
};

const encodedCredentials: Rule = {
  id: 'encoded-credentials',
  summary: 'A login has a percent-encoded character, which the platform mishandles.',
  remedy: 'Use a user name and password of letters, digits and - . _ ~ only.',
  checksPatches: true,
  check({ settings }) {
    for (const setting of settings.filter(({ percentHazard }) => percentHazard)) {
      const url = urlFields(setting).find(({ value }) => /%[0-9a-f]{2}/i.test(splitProxyUrl(value).userinfo ?? ''));
      if (!url) continue;
      const message = `The proxy's login has a percent-encoded character: ${setting.percentHazard}.`;
      const [fix, prop] = [encodedCredentials.remedy, ['proxy', 'credentials']];
      return [{ id: 'percent-in-login', severity: 'warning', isUnsafe: true, message, fix, place: url.place, prop }];
    }
    return [];
  },
};

/** Narrower than hasPlaceholder: a real login may look like DOMAIN_USER, and people write <redacted> into a dump. */
const UNFILLED =
  /<(path|secret|vault):|<[A-Z_-]*PROXY[A-Z_-]*>|\$\{|\$\(\w+\)|\{\{|ENC\[|\bref\+[a-z]+:|__[A-Z][A-Z\d_]+__/;

export const unfilledPlaceholder: Rule = {
  id: 'unfilled-login',
  summary:
    "The tool that was to fill in the proxy's login, URL or noProxy has not done so, or has left the login empty.",
  remedy: 'Give the tool its secret or variable, and apply the object through that tool.',
  checksPatches: true,
  check: eachSetting((setting, { role }) => {
    const { noProxy } = setting;
    const fields = [...urlFields(setting), ...(noProxy.items ?? [{ value: noProxy.text, place: noProxy.place }])];
    // In a script, a file or an environment variable, a shell, cloud-init or the kubelet may still fill it in.
    const isFinal = ({ value, place: { object, path } }: Field): boolean =>
      isLive(object) && valueAt(object, path) === value && path.at(-1) !== 'value';
    const field = role === 'cluster' && fields.find((each) => UNFILLED.test(each.value) && isFinal(each));
    if (!field) return [];
    const message = urlFields(setting).includes(field)
      ? 'The proxy URL of this running cluster still has a placeholder, so no client can use the proxy.'
      : `${noProxy.label} of this running cluster still has a placeholder, so the entries that it stands for are missing.`;
    const at = { place: field.place, prop: ['proxy', 'credentials'], fix: unfilledPlaceholder.remedy };
    return [{ ...at, id: 'still-a-placeholder', severity: 'error', message }];
  }),
};

export const URL_RULES = [invalidProxyUrl, proxyScheme, loopbackProxy, incompleteProxy];
export const LOGIN_RULES = [exposedCredentials, encodedCredentials, unfilledPlaceholder];
