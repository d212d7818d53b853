/** What EKS Anywhere accepts as a proxy: validateProxyConfig in its pkg/api/v1alpha1/cluster.go. It never checks an entry. */
import type { Place, Problem } from '../../core/documents';
import { isPort, showUrl, splitProxyUrl } from '../../core/network';
import { hasPlaceholder, quote } from '../../core/values';
import { type ProxySetting, urlFields } from '../../model';

/** Upstream takes whatever starts with `http` for a URL, and all else for a host and a port. */
function lacksHostAndPort(url: string): boolean {
  const { scheme, userinfo, port = '', rest } = splitProxyUrl(url);
  return !isPort(port) || (url.startsWith('http') ? !scheme : Boolean(scheme ?? userinfo ?? rest));
}

export function eksRejections(setting: ProxySetting): Problem[] {
  const { place, httpProxy, httpsProxy, noProxy } = setting;
  const rejection = (at: Place, what: string, fix: string): Problem => ({
    severity: 'error',
    message: `EKS Anywhere rejects ${what}.`,
    fix,
    place: at,
  });
  const urls = urlFields(setting).filter(({ value }) => !hasPlaceholder(value) && lacksHostAndPort(value));
  const isString = !noProxy.items && !noProxy.incomplete;
  return [
    ...(httpProxy && httpsProxy
      ? []
      : [rejection(place, 'a proxy without both URLs', 'Set httpProxy and httpsProxy.')]),
    ...urls.map((url) =>
      rejection(
        url.place,
        `${quote(showUrl(url.value))}, in which it finds no host and port`,
        'Write it as http://proxy.example.com:3128.',
      ),
    ),
    ...(isString ? [rejection(noProxy.place, 'a noProxy that is one string', 'Write one entry per item.')] : []),
  ];
}
