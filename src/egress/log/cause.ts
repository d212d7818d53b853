/** Why a call failed, in the words that `probe` and `explain --log` share. */
export const CAUSES = [
  'missing-no-proxy',
  'untrusted-ca',
  'https-scheme',
  'bad-proxy-url',
  'login-needed',
  'denied-by-proxy',
  'proxy-unreachable',
  'proxy-not-used',
  'not-proxy',
] as const;

export type Cause = (typeof CAUSES)[number];
