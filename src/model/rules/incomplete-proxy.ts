import { isActive, isRejected, type ProxySetting, type Rule } from '..';
import type { Problem } from '../../core/documents';
import { capitalize } from '../../core/values';

function checkSetting(setting: ProxySetting): Problem[] {
  const { label, place, httpProxy, httpsProxy, hiddenUrls, rejections = [], clients } = setting;
  if (setting.isFragment) return [];
  const whose = label.includes(' ') ? capitalize(label) : label;
  if (!isActive(setting) && rejections.length === 0 && setting.noProxy.text !== '') {
    const message = `${whose} has a list but no proxy URL, so it does nothing.`;
    return [{ severity: 'warning', message, fix: 'Set both URLs, or remove the block.', place }];
  }
  const fallsBack = clients.every((client) => ['node', 'ruby', 'busybox-wget', 'go-1.10'].includes(client));
  if (!httpProxy || httpsProxy || hiddenUrls || fallsBack || isRejected(setting, place)) return [];
  const message = `${whose} has a proxy only for plain HTTP, so HTTPS, and with it nearly everything, goes direct.`;
  return [
    { severity: 'warning', message, fix: 'Set the HTTPS proxy (httpsProxy, HTTPS_PROXY) too.', place: httpProxy.place },
  ];
}

export const incompleteProxy: Rule = {
  id: 'incomplete-proxy',
  summary:
    'A proxy setting does little or nothing: a list without a URL, no HTTPS proxy, or an object that the platform never reads.',
  remedy: 'Set both URLs, or remove the block.',
  check: ({ settings }) => settings.flatMap(checkSetting),
};
