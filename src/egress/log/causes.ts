/** Why a call failed, in the words that `probe` and `explain --log` share. */
import type { Locality } from '../../core/network';

export const MEANINGS = {
  'missing-no-proxy': 'A call that should be direct went to the proxy.',
  'untrusted-ca': 'The proxy re-signs TLS with a CA that the client does not trust.',
  'incomplete-certificate':
    'The CA is trusted, but it or what it signs lacks an extension that a strict client asks for.',
  'https-scheme': "The proxy's URL starts with https://, but the proxy speaks plain HTTP.",
  'bad-proxy-url': "The proxy's URL is mangled by quotes, or by characters that are not escaped.",
  'login-needed': 'The proxy wants a login, and got none or a wrong one.',
  'denied-by-proxy': 'The call belongs with the proxy, whose policy refuses it.',
  'proxy-unreachable': 'The proxy itself cannot be resolved or dialled.',
  'proxy-not-used': 'A call that needs the proxy went direct.',
  'not-proxy': "It is not the proxy's doing.",
};

export type Cause = keyof typeof MEANINGS;

/** `HOST` stands for the destination. */
export const NEXT_STEPS: Readonly<Record<Cause, string>> = {
  'missing-no-proxy':
    'Add HOST to the noProxy list of the program that logged this. check finds what else that list lacks.',
  'untrusted-ca':
    "Run probe on your manifests with --url HOST, which names the issuer. Then give the proxy's CA as trustedCa.",
  'incomplete-certificate':
    "Ask whoever signs HOST's certificate, such as the proxy's team, to add the extension that the error names. Until then, have the program clear ssl.VERIFY_X509_STRICT.",
  'https-scheme': 'Start the URL with http://, in https_proxy too.',
  'bad-proxy-url':
    'Take stray quotes out, and percent-encode the login. In a systemd unit, write each % twice. check finds the place.',
  'login-needed': 'Give the proxy its credentials, and try them with probe.',
  'denied-by-proxy': 'Ask for HOST to be allowed. allowlist and probe name all that you need in one ticket.',
  'proxy-unreachable':
    "Check the proxy's name and port, and the firewall or NetworkPolicy on the way. Run probe from the same network.",
  'proxy-not-used':
    'Give the program the proxy, and restart it. Pods inherit none from their node, and Java reads no variable. See that no entry covers HOST.',
  'not-proxy': 'Look at HOST itself: its health, its own certificate and permissions, DNS and the firewall.',
};

/** For a destination within the cluster, at the site, on the internet, or not shown. The likeliest comes first. */
type ByLocality = Readonly<Record<Locality | 'unknown', readonly Cause[]>>;

const always = (...all: Cause[]): ByLocality => ({ cluster: all, site: all, internet: all, unknown: all });
const MISSED: Cause[] = ['missing-no-proxy'];
const MISSED_OR_NOT: Cause[] = ['missing-no-proxy', 'not-proxy'];
const MISSED_OR_DENIED: Cause[] = ['missing-no-proxy', 'denied-by-proxy'];
const DENIED_OR_OTHER: Cause[] = ['denied-by-proxy', 'missing-no-proxy', 'not-proxy'];
const MISSED_IF_LOCAL = { cluster: MISSED_OR_NOT, site: MISSED_OR_NOT };

/** How far a call got. The same stage means different things for different destinations. */
export type Stage = keyof typeof CAUSES_BY_STAGE;

export const CAUSES_BY_STAGE = {
  'not-a-proxy': always('not-proxy'),
  'proxy-url': always('bad-proxy-url'),
  'proxy-scheme': always('https-scheme'),
  'proxy-certificate': always('untrusted-ca'),
  'proxy-dial': { ...always('proxy-unreachable'), cluster: ['proxy-unreachable', 'missing-no-proxy'] },
  login: { ...always('login-needed'), cluster: MISSED, site: ['missing-no-proxy', 'login-needed'] },
  refused: { ...always('denied-by-proxy', 'missing-no-proxy'), cluster: MISSED, site: MISSED_OR_DENIED },
  gateway: { cluster: MISSED, site: MISSED, internet: DENIED_OR_OTHER, unknown: MISSED_OR_DENIED },
  proxied: { cluster: MISSED, site: MISSED, internet: [], unknown: MISSED },
  'plain-reply': { ...always('https-scheme', 'not-proxy'), cluster: ['not-proxy', 'https-scheme'] },
  'strict-verification': always('incomplete-certificate'),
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

/** The same causes, with this one as the likeliest if it is among them. */
export function preferring(first: Cause, causes: readonly Cause[]): Cause[] {
  return causes.toSorted((a, b) => Number(b === first) - Number(a === first));
}
