/** Why a call failed, in the words that `probe` and `explain --log` share. */
import type { Locality } from '../../core/network';

export const MEANINGS = {
  'missing-no-proxy': 'A call that should be direct went to the proxy.',
  'untrusted-ca': 'The proxy re-signs TLS with a CA that the client does not trust.',
  'incomplete-certificate': 'A certificate or its CA lacks an extension that the client requires.',
  'https-scheme': "The proxy's URL starts with https://, but the proxy speaks plain HTTP.",
  'bad-proxy-url': "The proxy's URL has stray quotes, or characters that are not escaped.",
  'login-needed': 'The proxy requires a login, and got none or a wrong one.',
  'denied-by-proxy': "The call is meant to use the proxy, but the proxy's policy refuses it.",
  'proxy-unreachable': 'The client cannot resolve or connect to the proxy itself.',
  'proxy-not-used': 'A call that needs the proxy went direct.',
  'not-proxy': 'The proxy is not the cause.',
};

export type Cause = keyof typeof MEANINGS;

/** `HOST` stands for the destination. */
export const NEXT_STEPS: Readonly<Record<Cause, string>> = {
  'missing-no-proxy':
    'Add HOST to noProxy or NO_PROXY of the program that logged this. Run check to find other missing entries.',
  'untrusted-ca': "Run probe with --url HOST to see the issuer. Then set trustedCa to the proxy's CA.",
  'incomplete-certificate':
    "Ask the proxy's team, or whoever signs the certificate, to add the extension that the error names. Until then, a Python program can clear ssl.VERIFY_X509_STRICT.",
  'https-scheme': 'Start the URL with http://, in https_proxy too.',
  'bad-proxy-url':
    'Remove the quotes, and percent-encode the login. In a systemd unit, write each % twice. Run check to find the place.',
  'login-needed': "Set the proxy's credentials, and test them with probe.",
  'denied-by-proxy': "Ask the proxy's team to allow HOST. Run allowlist to list every host that you need.",
  'proxy-unreachable':
    "Check the proxy's name and port, and any firewall or NetworkPolicy on the way. Run probe from the same network.",
  'proxy-not-used':
    'Give the program the proxy and restart it, and check that no noProxy entry covers HOST. Pods do not inherit the proxy from their node, and Java ignores the variables.',
  'not-proxy': 'Check HOST itself: its health, certificate and permissions, DNS and the firewall.',
};

/** For a destination within the cluster, at the site, on the internet, or not shown. The likeliest comes first. */
type ByLocality = Readonly<Record<Locality | 'unknown', readonly Cause[]>>;

const always = (...all: Cause[]): ByLocality => ({ cluster: all, site: all, internet: all, unknown: all });
const MISSED: Cause[] = ['missing-no-proxy'];
const MISSED_OR_NOT: Cause[] = ['missing-no-proxy', 'not-proxy'];
const MISSED_OR_DENIED: Cause[] = ['missing-no-proxy', 'denied-by-proxy'];
const DENIED_OR_OTHER: Cause[] = ['denied-by-proxy', 'missing-no-proxy', 'not-proxy'];
const UNREACHABLE_OR_MISSED: Cause[] = ['proxy-unreachable', 'missing-no-proxy'];
const MISSED_IF_LOCAL = { cluster: MISSED_OR_NOT, site: MISSED_OR_NOT };

/** How far a call got. The same stage means different things for different destinations. */
export type Stage = keyof typeof CAUSES_BY_STAGE;

export const CAUSES_BY_STAGE = {
  'not-a-proxy': always('not-proxy'),
  'proxy-url': always('bad-proxy-url'),
  'proxy-scheme': always('https-scheme'),
  'proxy-certificate': always('untrusted-ca'),
  'proxy-dial': { ...always('proxy-unreachable'), cluster: UNREACHABLE_OR_MISSED, site: UNREACHABLE_OR_MISSED },
  login: { ...always('login-needed'), cluster: MISSED, site: ['missing-no-proxy', 'login-needed'] },
  refused: { ...always('denied-by-proxy', 'missing-no-proxy'), cluster: MISSED, site: MISSED_OR_DENIED },
  gateway: { cluster: MISSED, site: MISSED, internet: DENIED_OR_OTHER, unknown: MISSED_OR_DENIED },
  proxied: { cluster: MISSED, site: MISSED, internet: [], unknown: MISSED },
  'plain-reply': { ...always('https-scheme', 'not-proxy'), cluster: ['not-proxy', 'https-scheme'] },
  'strict-verification': always('incomplete-certificate'),
  'no-alternative-name': { ...always('not-proxy', 'incomplete-certificate'), internet: ['incomplete-certificate'] },
  'unknown-authority': {
    cluster: ['not-proxy', 'missing-no-proxy'],
    site: ['not-proxy', 'untrusted-ca', 'missing-no-proxy'],
    internet: ['untrusted-ca'],
    unknown: ['untrusted-ca', 'not-proxy'],
  },
  'wrong-name': { ...always('not-proxy', 'denied-by-proxy'), ...MISSED_IF_LOCAL },
  'odd-reply': { ...always(...DENIED_OR_OTHER), ...MISSED_IF_LOCAL },
  'blob-denied': { ...always('denied-by-proxy', 'not-proxy'), ...MISSED_IF_LOCAL },
  'error-status': {
    ...MISSED_IF_LOCAL,
    internet: ['not-proxy', 'denied-by-proxy'],
    unknown: ['not-proxy', 'denied-by-proxy', 'missing-no-proxy'],
  },
  'direct-dial': {
    ...always('not-proxy'),
    internet: ['proxy-not-used', 'not-proxy'],
    unknown: ['proxy-not-used', 'proxy-unreachable', 'not-proxy'],
  },
  'cut-off': { ...always('denied-by-proxy', 'proxy-not-used', 'not-proxy'), ...MISSED_IF_LOCAL },
  'extension-api': always('not-proxy', 'missing-no-proxy'),
  'no-join': always(...MISSED_OR_NOT),
  'no-release-images': always('untrusted-ca', 'denied-by-proxy'),
  timeout: {
    cluster: MISSED_OR_NOT,
    site: ['not-proxy', 'missing-no-proxy'],
    internet: ['proxy-not-used', 'not-proxy'],
    unknown: ['proxy-not-used', 'not-proxy', 'missing-no-proxy'],
  },
} satisfies Record<string, ByLocality>;

/** Only a call that went to a proxy fails at this stage. */
export function showsProxy(stage: Stage): boolean {
  return stage.startsWith('proxy-') || ['login', 'refused', 'gateway', 'proxied'].includes(stage);
}

/** The same causes, with this one as the likeliest if it is among them. */
export function preferring(first: Cause, causes: readonly Cause[]): Cause[] {
  return causes.toSorted((a, b) => Number(b === first) - Number(a === first));
}
