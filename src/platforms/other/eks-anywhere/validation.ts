/** What EKS Anywhere accepts as a proxy: validateProxyConfig in its pkg/api/v1alpha1/cluster.go. It never checks an entry. */
import type { Place, Problem } from '../../../core/documents';
import { isPort, showUrl, splitProxyUrl } from '../../../core/network';
import { hasPlaceholder, quote } from '../../../core/values';
import { type ProxySetting, urlFields } from '../../../model';

/** Upstream takes whatever starts with `http` for a URL, and all else for a host and a port. */
function lacksHostAndPort(url: string): boolean {
  const { scheme, userinfo, port = '', rest } = splitProxyUrl(url);
  return !isPort(port) || (url.startsWith('http') ? !scheme : Boolean(scheme ?? userinfo ?? rest));
}

export function eksRejections(setting: ProxySetting): Problem[] {
  const { place, httpProxy, httpsProxy, noProxy } = setting;
  const problems: Problem[] = [];
  const reject = (id: string, at: Place, what: string, fix: string, data?: Problem['data']): number =>
    problems.push({
      id,
      data,
      severity: 'error',
      message: `EKS Anywhere rejects ${what}.`,
      fix,
      place: at,
      isAbsence: at === place,
    });
  if (!httpProxy || !httpsProxy)
    reject('eks-missing-url', place, 'a proxy without both URLs', 'Set httpProxy and httpsProxy.');
  for (const url of urlFields(setting).filter(({ value }) => !hasPlaceholder(value) && lacksHostAndPort(value))) {
    const what = `${quote(showUrl(url.value))}, in which it finds no host with a valid port`;
    reject('eks-url-without-port', url.place, what, 'Write it as http://proxy.example.com:3128.', {
      field: url.place.path.at(-1),
    });
  }
  if (!noProxy.items && !noProxy.incomplete)
    reject('eks-list-as-string', noProxy.place, 'a noProxy that is one string', 'Write one entry per item.');
  return problems;
}
