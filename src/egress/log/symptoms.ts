/** What clients print when a call fails, by how far the call got. The first row that matches a line counts. */
import type { Stage } from './causes';

export interface Symptom {
  readonly stage: Stage;
  /** What happened, as a sentence. It stands in the place of the line, which may hold a password. */
  readonly meaning: string;
  /** Words that people see and search for. A test checks that `patterns` match each. */
  readonly shownAs: readonly string[];
  readonly patterns: readonly RegExp[];
  /** The rule of `check` that finds its cause in the manifests. */
  readonly rule?: string;
}

/** Go gives a proxy's status text as the whole error, after the URL. */
function goStatus(texts: string): RegExp {
  const before = String.raw`https?://\S+|Unable to connect to the server|error dialing backend|error trying to reach service|upgrad(?:e|ing) connection`;
  return new RegExp(`(?:${before}): (?:[a-z]+ ){0,3}(?:${texts})(?![\\w(]|:| \\(user)`, 'i');
}

/** A proxy's status for CONNECT, as curl, Python, Node, Java, Ruby, .NET, Rust and gRPC word it. */
function tunnelStatus(codes: string): RegExp {
  const before = [
    'Received HTTP code',
    'CONNECT tunnel failed, response',
    'Tunnel connection failed:',
    'tunneling socket could not be established, statusCode=',
    'Proxy response \\(',
    'Proxy returns "HTTP/1\\.\\d',
    'Invalid response from proxy: HTTP/1\\.\\d',
    'Proxy ?Error[:(] ?[\'"]?',
    'ClientHttpProxyError[:(]',
    'Unexpected response code for CONNECT:',
    'response to CONNECT.{0,12}HTTP/1\\.\\d',
    'CONNECT refused by proxy: HTTP/1\\.\\d',
    'Tunnel refused by proxy: HTTP/1\\.\\d',
    'failed to do connect handshake, response: "?HTTP/1\\.\\d',
    "proxy tunnel request to proxy \\S+ failed with status code '",
    'HTTP proxy returned response code',
    'Proxy connection ended before receiving CONNECT response',
    'Net::HTTP\\w+(?:Exception|Error)\\)?:?',
    'ProxyConnectException: .*status:',
    'proxy.{0,40}\\b(?:status|response|code|returned|responded(?: with)?)[ :=]+(?:code[ :=]+)?(?:HTTP/1\\.\\d )?',
  ];
  return new RegExp(`(?:${before.join('|')}) ?(?:${codes})\\b`, 'i');
}

/** A line of Squid's own log, by its result. */
function squidLog(result: string): RegExp {
  return new RegExp(`\\b(?:TCP|TAG|NONE)_?\\w*${result} \\d+ [A-Z]+ `);
}

export const SYMPTOMS: readonly Symptom[] = [
  {
    stage: 'not-a-proxy',
    meaning: 'The error comes from a server, Kubernetes or a registry, and only looks like a proxy problem.',
    shownAs: [
      'TLS handshake error from 10.244.0.5:50900',
      'Forbidden (user=a, verb=create, resource=nodes, subresource=proxy)',
      'pull access denied',
    ],
    patterns: [
      /TLS handshake error from|\bsubresource=proxy|is forbidden: |forbidden: User |cannot \w+ resource/i,
      /pull access denied|toomanyrequests|Too Many Requests|manifest unknown|requested access to the resource is denied|unauthorized: |no basic auth credentials/i,
      /408 Request Time-?out|413 Request Entity|upstream connect error|no healthy upstream|(from|to) upstream, client:|no endpoints available|No agent available/i,
      /connection to the server (localhost|127\.0\.0\.1):\d+ was refused|server gave HTTP response to HTTPS client/i,
      // The API server's own tunnel to its nodes, which Konnectivity, K3s and RKE2 provide.
      /proxy error from \S+ while dialing/,
      /\bdial unix |cannot find module|command not found/i,
    ],
  },
  {
    stage: 'proxy-url',
    rule: 'invalid-proxy-url',
    meaning: "The client cannot parse the proxy's URL.",
    shownAs: [
      'proxyconnect tcp: dial tcp: lookup http on 10.0.0.2:53: no such host',
      'invalid proxy address',
      'Unsupported proxy syntax',
      'Failed to resolve specifiers, ignoring: https_proxy=',
    ],
    patterns: [
      /proxyconnect tcp: dial tcp:? (lookup (["'“”\s]|https?\b(?![.-])|[^\s:]*[$%{<=,/\\]|tcp\/)|:\d+|address )/i,
      /(resolve proxy|Could not resolve proxy:|Couldn't resolve proxy|Unable to resolve proxy):? ['‘]?(["“$%<{]|https?\b(?![.-])|[^\s'’]*@)/i,
      /(invalid|malformed|bad|unsupported|unable to parse|failed to parse|error parsing|cannot parse|could not parse|unknown scheme for) (https?[_ ]?)?proxy[ _]?(address|url|uri|syntax|scheme|configured|specification|protocol|string)?\b(?! (auth|cred|user|pass))(?!.{0,12}for 'https:\/\/[^@']*')/i,
      /proxy URL had no scheme|ProxySchemeUnknown|InvalidProxyURL|Proxy(URL|Parse)Error|proxy is (invalid|malformed|not a valid)|Please check proxy URL|Not supported proxy scheme|proxy (URL|address).{0,80}(invalid|malformed|must |:\/\/\w+:\/\/)/i,
      /(resolve (unit )?specifiers|Invalid (syntax|environment assignment)|Unknown lvalue).{0,300}_proxy/i,
      /Port number (was not a decimal|ended with)|invalid port ".*" after host|invalid URL escape|net\/url: invalid userinfo|first path segment in URL cannot contain colon/i,
      /(LocationParseError|InvalidURL|Failed to parse|bad URI|InvalidURIError|Invalid URL|ERR_INVALID_URL|nonnumeric port|UriFormatException).{0,200}(@|prox)/i,
      /getaddrinfo \w+ (https?|["'][^\s]*)(?![\w.-])|UnknownHostException: https?:\/\/|Unknown host https?:\/\/|URI malformed/i,
      // A URL without its scheme or with two, and a port that was read as an address.
      /bad URI ?\(is not URI\?\): "?[\w.-]+:\d+|to proxy https?:\/\/(\/|https?:)|\bconnect E\w+ 0\.0\.[1-9]\d*\.\d+:/,
    ],
  },
  {
    stage: 'proxy-scheme',
    rule: 'proxy-scheme',
    meaning: 'The client spoke TLS to a proxy that answers in plain HTTP.',
    shownAs: [
      'proxyconnect tcp: tls: first record does not look like a TLS handshake',
      'Your proxy appears to only use HTTP and not HTTPS',
    ],
    patterns: [
      /proxyconnect tcp: (tls: (first record|oversized record)|EOF|net\/http: TLS handshake timeout)/,
      /proxy appears to only use HTTP|check_hostname requires server_hostname|without (the )?HTTPS-proxy support|HTTPS proxies .* not supported|Unsupported proxy scheme for 'https:/i,
      /(Proxy|tunneling socket).{0,200}(wrong.version.number|unknown.protocol|packet.length.too.long|record.layer.failure)/i,
    ],
  },
  {
    stage: 'no-alternative-name',
    meaning: 'The certificate has no subjectAltName, which Go requires. Some proxies sign such certificates.',
    shownAs: ['x509: certificate relies on legacy Common Name field'],
    patterns: [/relies on legacy Common Name/],
  },
  {
    stage: 'proxy-certificate',
    meaning: 'The client does not trust the certificate of an https:// proxy.',
    shownAs: ['proxyconnect tcp: x509: certificate signed by unknown authority'],
    patterns: [/proxyconnect tcp: (tls: failed to verify|x509)|connect to proxy.{0,80}CERTIFICATE_VERIFY_FAILED/],
  },
  {
    stage: 'login',
    meaning: 'The proxy asked for a login, and got none or a wrong one.',
    shownAs: ['407 Proxy Authentication Required', 'CONNECT tunnel failed, response 407'],
    patterns: [
      /Proxy.?Auth(entication|orization)?.?(Required|failed)|authenticationrequired|Failed to authenticate with proxy|ERR_CACHE_ACCESS_DENIED|Cache Access Denied|\bE407\b|proxy_username\W+is set but not|proxy requires (authentication|a login)/i,
      tunnelStatus('40[17]'),
      squidLog('/407'),
      /(status|code|HTTP|HTTP\/1\.\d|error|response|returned)\W{1,4}407\b|\s407 {2}\w|\b407 Access/i,
      goStatus('Authentication Required|Unauthorized'),
    ],
  },
  {
    stage: 'refused',
    meaning: 'The call went to the proxy, which refused it.',
    shownAs: [
      'Get "https://10.96.0.1:443/api": Forbidden',
      'Received HTTP code 403 from proxy after CONNECT',
      'Tunnel connection failed: 403 Forbidden',
    ],
    patterns: [
      goStatus('Forbidden|Access denied|URLBlocked|Blocked|Not ?Allowed|Method Not Allowed|Filtered|Access violation'),
      tunnelStatus('4\\d\\d'),
      /proxyconnect tcp: .{0,80}\bForbidden\b/,
      squidLog('(?:_DENIED\\w*/\\d+|/403)'),
      /Proxy tunneling failed: (Forbidden|Access)|ERR_ACCESS_DENIED|Proxying refused on filtered|blocked by (the |your )?(proxy|.{0,30}policy)|Web Page Blocked|403 (Tunnel|URLBlocked)|403 "[\w ]+" \(Net::HTTP|administrator of this proxy/i,
    ],
  },
  {
    stage: 'gateway',
    meaning: 'The call went to the proxy, which could not reach the destination.',
    shownAs: [
      'Get "https://10.96.0.1:443/version": Service Unavailable',
      'Unable to connect to the server: Gateway Timeout',
    ],
    patterns: [
      goStatus(
        'Service Unavailable|Bad Gateway|Gateway Time-?out|Unable to connect|notresolvable|cannotconnect|Connection (failed|timed out)|Host Not Found|Tunnel Connection Failed|Internal Server Error',
      ),
      tunnelStatus('5\\d\\d'),
      /proxyconnect tcp: .{0,80}\b(Service Unavailable|Bad Gateway|Gateway Time-?out)/,
      squidLog('/50\\d'),
      /Proxy tunneling failed|ERR_(DNS_FAIL|CONNECT_FAIL|TUNNEL_CONNECTION_FAILED)|The requested URL could not be retrieved|unsuccessful tunnel|\b5\d\d [\w ]{0,20}(Privoxy|Proxy Error)/i,
    ],
  },
  {
    stage: 'proxy-dial',
    meaning: 'The client could not connect to the proxy itself.',
    shownAs: [
      'proxyconnect tcp: dial tcp 10.30.0.8:3128: i/o timeout',
      'Could not resolve proxy',
      'Cannot connect to proxy',
    ],
    patterns: [
      /proxyconnect tcp|(not|n't|unable to) (resolve|connect to|reach) (the )?(https? )?proxy|ProxyConnection\w*Error|ERR_PROXY_CONNECTION_FAILED/i,
      // Rancher, K3s and RKE2 call their own tunnel a proxy. What follows `error=` says why that failed.
      /Failed to (connect to|open TCP connection to|resolve|establish a (socket )?connection to) (the )?prox(y|ies)(?![\w. ]*" error=)/i,
      /tunneling socket could not be established, cause=.{0,40}(ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EHOST|ENET)|Failed to connect to \S+ (port \d+ )?(via|over proxy) /i,
    ],
  },
  {
    stage: 'proxy-dial',
    meaning: "A service mesh's sidecar stopped the call to the proxy. Give the mesh a TCP ServiceEntry for the proxy.",
    shownAs: ['"CONNECT - HTTP/1.1" 404 NR route_not_found'],
    patterns: [/"CONNECT \S+ HTTP\/[\d.]+" (404 NR|50[23] (U[FHC]|- direct_response)|40[03] - upgrade_failed)/],
  },
  {
    stage: 'proxied',
    meaning: 'The call goes through the proxy.',
    shownAs: ['[WARNING HTTPProxy]: Connection to "https://10.30.7.11:6443" uses proxy'],
    patterns: [
      /Connection to \S+ uses proxy|NO_PROXY environment does not include|Connecting to server \S+ via HTTP proxy/i,
      squidLog('/\\d+'),
    ],
  },
  // The rows above show that a proxy was involved, so they win over these two.
  {
    stage: 'not-a-proxy',
    meaning: "A pod's health check failed, or a certificate is out of date or not the cluster's.",
    shownAs: ['Readiness probe failed: dial tcp', 'certificate has expired'],
    patterns: [
      /(Liveness|Readiness|Startup) probe (failed|errored): (Get|HTTP probe|dial|timeout)/,
      /certificate has expired|certificate is not yet valid|CERT_HAS_EXPIRED|tls: bad certificate|candidate authority certificate "kubernetes"/i,
    ],
  },
  {
    stage: 'not-a-proxy',
    rule: 'api-port-hook',
    meaning:
      'A postStart hook failed or hangs. For an API server, check whether its release supports a port other than 6443.',
    shownAs: ['FailedPostStartHook'],
    patterns: [/FailedPostStartHook|PostStartHook(Error| failed)|\bkube-apiserver-\S+\s.*\bPodInitializing/],
  },
  {
    stage: 'plain-reply',
    meaning: 'The client spoke TLS, and got an answer that is not TLS.',
    shownAs: [
      'wrong version number',
      'first record does not look like a TLS handshake',
      'Unsupported or unrecognized SSL message',
    ],
    patterns: [
      /wrong.version.number|first record does not look like|oversized record|packet.length.too.long|unrecognized SSL message|unknown.protocol|record.layer.failure|unexpected TLS packet|corrupt message|InvalidContentType|unexpected packet format|corrupted frame|NotSslRecord/i,
    ],
  },
  {
    stage: 'strict-verification',
    meaning: 'Python 3.13 and later refuse a certificate that other clients accept.',
    shownAs: [
      'Missing Authority Key Identifier',
      'CA cert does not include key usage extension',
      'Basic Constraints of CA cert not marked critical',
    ],
    patterns: [
      /Missing (Authority|Subject) Key Identifier|CA cert (does not include key usage|not marked critical)|Key Identifier marked critical/i,
    ],
  },
  {
    stage: 'unknown-authority',
    meaning: 'The client does not trust the CA that signed the certificate.',
    shownAs: [
      'x509: certificate signed by unknown authority',
      'unable to get local issuer certificate',
      'PKIX path building failed',
      'SELF_SIGNED_CERT_IN_CHAIN',
    ],
    patterns: [
      /signed by unknown authority|unable.to.get.(local.)?issuer.cert|self.signed.cert|unable.to.verify.(the.first.cert|leaf)|PKIX path|unable to find valid certification path/i,
      /certificate.verify.failed(?!.{0,40}mismatch)|certificate verification failed|(certificate|issuer) .{0,60}(not trusted|is unknown|known issuer|not recognized)|UnknownIssuer|UntrustedRoot|PartialChain|cannot be authenticated with (known|given) CA|Unable to locally verify|unknown ca\b|CERT_AUTHORITY_INVALID/i,
    ],
  },
  {
    stage: 'unknown-authority',
    meaning: "Alpine's apk does not trust the certificate, or was refused.",
    shownAs: ['https://packages.example.com/alpine/v3.20/main: Permission denied'],
    patterns: [/https:\/\/\S+\/alpine\/\S+: Permission denied/],
  },
  {
    stage: 'wrong-name',
    meaning: 'The certificate is for another name. A proxy may serve its block page with such a certificate.',
    shownAs: [
      "x509: cannot validate certificate for 10.20.40.10 because it doesn't contain any IP SANs",
      'x509: certificate is valid for a, not b',
    ],
    patterns: [
      /contain any IP SANs|certificate is (valid for|not valid for any names)|ALTNAME_INVALID|no alternative certificate subject name|(Hostname|IP address) mismatch|No subject alternative|subject name .{0,80}does not match|does not match certificate's/i,
    ],
  },
  {
    stage: 'odd-reply',
    meaning: 'The reply does not look like one from this destination.',
    shownAs: [
      'Get "https://node-3:10250/containerLogs": Not Found',
      "invalid character '<' looking for beginning of value",
    ],
    patterns: [
      goStatus('Not Found|Bad Request|Found|Moved\\b.*|\\w+ Redirect|See Other|Not Implemented|unknown status code'),
      /error on the server \("\s*<|websocket: bad handshake|got 'NOSPLIT'/i,
      /invalid character '<' looking|Unexpected token '?<|malformed HTTP (response|status)|http2: frame too large|Trying to connect an http1\.x server/,
    ],
  },
  {
    stage: 'direct-dial',
    meaning: 'The client tried to connect directly, and failed.',
    shownAs: [
      'dial tcp: lookup registry.k8s.io on 10.20.40.1:53: no such host',
      'dial tcp 203.0.113.40:443: i/o timeout',
      'Could not resolve host',
    ],
    patterns: [
      /\bdial tcp[46]?\b|\blookup \S+( on \S+)?: |while waiting for connection|(not|n't|unable to|failure|failed to) resolv(e|ing)\b(?! (reference|image|source))|(Failed|Unable|Could ?n[o']t|Cannot) (to )?(connect|open TCP connection|initiate the connection) to (?!the server)/i,
      /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|getaddrinfo)\b|Unknown ?Host|Unresolved ?Address|NoRouteToHost|Connect(ion)?.?Time(d.?)?out|NewConnectionError|NameResolutionError|ConnectException/i,
      /Name or service not known|failure in name resolution|No such host is known|(Network|Host) (is )?unreachable|Cannot assign requested address|No route to host|Connection refused|dns (lookup )?error|bad address '|temporary error \(try again later\)/i,
    ],
  },
  {
    stage: 'blob-denied',
    meaning: "A registry sent the client to another host for an image's layer, and that request was refused.",
    shownAs: ['unexpected status from GET request to https://cdn.example.com/blobs/sha256/e2/data: 403 Forbidden'],
    patterns: [/https?:\/\/[^\s/]+\/(?!v2\/)\S*\bsha256\b\S*:? 403\b/],
  },
  {
    stage: 'error-status',
    meaning: 'The destination, or a proxy that inspects the traffic, returned an error status.',
    shownAs: ['unexpected status from HEAD request to https://registry.example.com/v2/: 403 Forbidden'],
    patterns: [
      /\b(40[13]|50[234]):?\s+\W?(Forbidden|Unauthorized|Bad Gateway|Service Unavailable|Gateway Time-?out|(Client|Server) Error)|(returned error|status ?(code)?|(response|error) code|, got|HTTP( error|\/[\d.]+)?):? \(?(403|50[234])\b|\bE403\b/i,
    ],
  },
  {
    stage: 'cut-off',
    meaning: 'The connection was made, and then cut off or left without an answer.',
    shownAs: [
      'net/http: TLS handshake timeout',
      'Get "https://10.96.0.1:443/api": unexpected EOF',
      'connection reset by peer',
    ],
    patterns: [
      /TLS handshake timeout|(https?:\/\/\S+|the server|server preface|handshake failed|dialing backend): (unexpected )?EOF|connection reset|\bECONNRESET\b|socket hang up|Endpoint read failed|SSL_ERROR_SYSCALL|unexpected.eof.while.reading|EOF occurred in violation|Empty reply from server|Proxy CONNECT aborted|Remote (host|end) (terminated|closed)|non-properly terminated|connection closed before server preface|disconnected before secure TLS/i,
      /Error in the pull function|Connection failed \[IP: |(tls:|alert) handshake.failure/i,
    ],
  },
  {
    stage: 'extension-api',
    meaning: 'The API server got no answer from an extension API, such as that of metrics.',
    shownAs: ['the server is currently unable to handle the request'],
    patterns: [/the server is currently unable to handle the request/i],
  },
  {
    stage: 'no-join',
    meaning: 'A node does not reach its API server, so it never joins.',
    shownAs: [
      'a machine stuck in Provisioned',
      'failed while waiting for TLS bootstrap',
      'error execution phase mark-control-plane: nodes "first" not found',
    ],
    patterns: [
      /waiting for (the )?TLS bootstrap|error execution phase (mark-control-plane|upload-config|wait-control-plane|kubelet-start)|stuck (in|at) \W?Provision|Waiting for (a |matching )?node (with|to)|Unable to register node|couldn't validate the identity of the API Server/i,
    ],
  },
  {
    stage: 'no-release-images',
    rule: 'missing-hub-ca',
    meaning: 'The image set controller cannot clone its list from GitHub.',
    shownAs: ['no release images in the console'],
    patterns: [/no release images|error syncing clusterImageSets/i],
  },
  {
    stage: 'not-a-proxy',
    meaning: 'The destination answered, and does not have what was asked for.',
    shownAs: ['404 Not Found'],
    patterns: [/\b404:? \W?Not Found|(status ?(code)?|returned error|HTTP( error)?):? 404\b/i],
  },
  {
    stage: 'timeout',
    meaning: 'A call got no answer in time.',
    shownAs: ['context deadline exceeded', 'failed to download artifact: giving up after 10 attempt(s)'],
    patterns: [
      /context deadline exceeded|Client\.Timeout exceeded|i\/o timeout|giving up after \d+ attempt|(Read|Operation|request|Resolving) timed out|Timeout was reached|ESOCKETTIMEDOUT|ReadTimeout|execution expired|timed out waiting for (the )?caches?\b|urlopen error timed out/i,
    ],
  },
];
