/** An allow-list as rules for Squid. They only allow: Squid denies what no rule names, and a file that includes them has its own last word. */
import { overlaps, parseRange } from '../../core/network';
import { groupBy, printable } from '../../core/values';
import type { Allowlist, Grant } from '.';

/** The site defines it. Without it Squid does not start, which is safer than a guess. */
export const SITE_SOURCES = 'noproxy_sources';
const NODE_PORTS = '30000-32767';

const comment = (text: string): string => `# ${printable(text)}`;

/** `-n` keeps Squid from looking an address up, whose owner could give it any name. */
function matcherOf(host: string): [type: string, value: string] {
  if (parseRange(host)) return ['dst -n', host];
  if (!host.includes('*')) return ['dstdomain -n', host];
  return [
    'dstdom_regex -n -i',
    `^${host
      .replaceAll('.', '\\.')
      .replace(/^\*(?=\\\.)/, '.+')
      .replaceAll('*', '[^.]+')}$`,
  ];
}

function rulesOf({ url, sources, destinations, hasLogin }: Grant, prefix: string): string[] {
  const from = sources.length > 0 ? `${prefix}_sources` : SITE_SOURCES;
  // Last in its rule, so that Squid asks for a login only where the rest matches.
  const login = hasLogin ? ` ${prefix}_login` : '';
  const groups = groupBy(destinations, ({ host, port, required, mustNotBeResigned }) =>
    [matcherOf(host)[0], port, required, mustNotBeResigned].join(),
  );
  const rules = [...groups.values()].flatMap((same, index) => {
    const name = `${prefix}_${same[0]?.required ? 'required' : 'optional'}_${index + 1}`;
    return [
      '',
      ...[...groupBy(same, ({ reasons }) => reasons.join()).values()].flatMap((rows) => [
        ...(rows[0]?.reasons ?? []).map(comment),
        ...rows.map(({ host }) => `acl ${name} ${matcherOf(host).join(' ')}`),
      ]),
      `acl ${name}_port port ${same[0]?.port ?? NODE_PORTS}`,
      `http_access allow ${from} ${name} ${name}_port${login}`,
      ...(same[0]?.mustNotBeResigned ? [`ssl_bump splice ${from} ${name} ${name}_port`] : []),
    ];
  });
  return [
    '',
    comment(`For the proxy ${url}`),
    sources.length > 0
      ? `acl ${from} src ${outermost(sources).join(' ')}`
      : comment(
          `The input does not show the sources. Define them above this file, as in: acl ${from} src 192.0.2.0/24`,
        ),
    ...(hasLogin ? [`acl${login} proxy_auth REQUIRED`] : []),
    ...rules,
  ];
}

/** Squid complains of a range within another. */
function outermost(ranges: readonly string[]): string[] {
  const cidrs = ranges.flatMap((range) => parseRange(range) ?? []);
  return cidrs
    .filter((cidr) => !cidrs.some((other) => other.prefix < cidr.prefix && overlaps(other, cidr)))
    .map(({ text }) => text);
}

export function allowlistAsSquid({ incomplete }: Allowlist, grants: readonly Grant[]): string[] {
  return [
    comment(
      'Written by cdk8s-noproxy allowlist. Include it below any auth_param line, and above your own http_access deny and ssl_bump lines.',
    ),
    ...incomplete.map(comment),
    // Those with a login come first, as a wider range without one may hold their sources.
    ...grants
      .toSorted((a, b) => Number(b.hasLogin) - Number(a.hasLogin))
      .flatMap((grant, index) => rulesOf(grant, `noproxy${index + 1}`)),
  ];
}
