import { isRejected, type ProxySetting, type Rule, urlFields } from '..';
import type { Field, Problem } from '../../core/documents';
import { proxyUrlFault, showUrl, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, quote } from '../../core/values';

/** Quotes that a shell would have taken off, and that stay in YAML, in Kustomize's files and within other quotes. */
function strayQuotes({ value, place }: Field): Problem[] {
  const fix = 'Remove them.';
  if (/[“”„‘’]|^\\?["']|["']$/.test(value))
    return [
      {
        severity: 'error',
        message: 'The proxy URL has typographic or stray quotes within its value, so it does not parse.',
        fix,
        place,
      },
    ];
  const message = 'The login has quotes around a part of it, which are sent to the proxy as they are.';
  return /(^|:)'.+'(:|$)/.test(splitProxyUrl(value).userinfo ?? '')
    ? [{ severity: 'warning', message, fix: 'Remove them, and percent-encode what they were to protect.', place }]
    : [];
}

function checkUrl({ value, place }: Field, { schemeIsOptional }: ProxySetting): Problem[] {
  const quotes = strayQuotes({ value, place });
  if (quotes.length > 0) return quotes;
  const { scheme, userinfo = '' } = splitProxyUrl(value);
  const shown = quote(showUrl(value));
  if (/[\s#/?\\"<>^`{|}[\]]|%(?![0-9a-f]{2})/i.test(userinfo)) {
    const message = `The login in ${shown} has a character that ends or breaks a URL.`;
    return [{ severity: 'error', message, fix: 'Percent-encode the user name and the password.', place }];
  }
  if (userinfo.includes('@')) {
    const message = `The login in ${shown} has a raw @. Go takes that, and curl and others do not.`;
    return [{ severity: 'warning', message, fix: 'Percent-encode it as %40.', place }];
  }
  // `echo` leaves a line break at the end of a Secret's value, which some clients trim and some do not.
  const fault = proxyUrlFault(value);
  if (fault) return [{ ...fault, severity: proxyUrlFault(value.trim()) ? 'error' : 'warning', place }];
  if (scheme || schemeIsOptional) return [];
  const message = `The proxy ${shown} has no scheme. Go and curl assume http://, and other clients fail.`;
  return [{ severity: 'warning', message, fix: `Write ${quote(`http://${showUrl(value)}`)}.`, place }];
}

export const invalidProxyUrl: Rule = {
  id: 'invalid-proxy-url',
  summary:
    'A proxy URL cannot be used: a bad host or port, stray quotes, a login that is not percent-encoded, or no scheme.',
  remedy: 'Write it as http://proxy.example.com:3128.',
  judgesParts: true,
  check: ({ settings }) =>
    settings.flatMap((setting) =>
      urlFields(setting)
        .filter(({ value, place }) => !hasPlaceholder(value) && !isRejected(setting, place))
        .flatMap((url) => checkUrl(url, setting)),
    ),
};
