import { nameOf, type Problem } from '../core/documents';
import { capitalize } from '../core/values';
import { isActive, type ProxySetting, type Rule } from '../model';

function checkSetting(setting: ProxySetting): Problem[] {
  const { label, httpProxy, httpsProxy, hiddenUrls, validator, clients } = setting;
  const whose = label.includes(' ') ? capitalize(label) : label;
  if (!isActive(setting)) {
    return validator
      ? []
      : [
          {
            severity: 'warning',
            message: `${whose} has a list but no proxy URL, so it does nothing.`,
            fix: 'Set both URLs, or remove the block.',
            place: setting.place,
          },
        ];
  }
  const fallsBack = clients.every((client) => ['node', 'ruby', 'busybox-wget', 'go-1.10'].includes(client));
  if (!httpProxy || httpsProxy || hiddenUrls || fallsBack) return [];
  return [
    {
      severity: 'warning',
      message: `${whose} has a proxy only for plain HTTP, so HTTPS, and with it nearly everything, goes direct.`,
      fix: 'Set the HTTPS proxy (httpsProxy, HTTPS_PROXY) too.',
      place: httpProxy.place,
    },
  ];
}

export const incompleteProxy: Rule = {
  id: 'incomplete-proxy',
  summary:
    'A proxy setting does little or nothing: a list without a URL, no HTTPS proxy, or a Proxy that is not named cluster.',
  remedy: 'Set both URLs, or remove the block.',
  check({ object, settings }) {
    const misnamed = object.kind === 'Proxy' && settings.length > 0 && nameOf(object) !== 'cluster';
    const name: Problem = {
      severity: 'error',
      message: 'OpenShift reads only the Proxy named cluster, so this one does nothing.',
      fix: 'Name it cluster.',
      place: { object, path: ['metadata', 'name'] },
    };
    return [...(misnamed ? [name] : []), ...settings.flatMap(checkSetting)];
  },
};
