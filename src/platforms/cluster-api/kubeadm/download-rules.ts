/** The rules on what a machine behind a proxy downloads while it boots. */
import type { Problem } from '../../../core/documents';
import { showUrl } from '../../../core/network';
import { uniqueBy } from '../../../core/values';
import type { Rule } from '../../../model';
import { type Download, isDirect, needsProxy } from './downloads';
import { eachConfig } from './node-rules';
import type { KubeadmTopology, Machines } from './read';

/** Those without a proxy that need one, each with the first such URL. A query may hold a token. */
function lackingProxy({ settings, runtime, downloads }: Machines): (Download & { readonly url?: string })[] {
  const list = settings.get(runtime)?.noProxy;
  if (!list || list.incomplete) return [];
  return downloads.flatMap((each) => {
    const url = each.urls.find((candidate) => !isDirect(candidate, list.text));
    return needsProxy(each, list.text) ? { ...each, url: url && showUrl(url.replace(/\?.*/, '')) } : [];
  });
}

export const unproxiedDownload: Rule<KubeadmTopology> = {
  id: 'unproxied-download',
  summary: "A node's runtime has a proxy, but a command or an installer downloads without one while the node boots.",
  remedy:
    'Let synth or ClusterProxy give the commands the proxy. If the download works without the proxy, acknowledge this rule.',
  check: eachConfig((machines) => {
    const found = lackingProxy(machines).filter(({ list }) => list);
    return uniqueBy(found, ({ list }) => list).map(({ list, by, url, place }): Problem => {
      const message = `On ${machines.label}, ${by} downloads ${url ? `${url} ` : ''}without the proxy, so the node may never boot.`;
      const data = { pool: machines.label, list };
      return { id: 'command', data, severity: 'warning', message, fix: unproxiedDownload.remedy, place };
    });
  }),
};

export const unreachableDownload: Rule<KubeadmTopology> = {
  id: 'unreachable-download',
  summary: 'Ignition, cloud-init or a unit downloads something at boot, and cannot be given the proxy and the CA.',
  remedy: 'Serve it from a host that noProxy covers, put it into the image, or download it in a command.',
  check: eachConfig((machines) =>
    lackingProxy(machines).flatMap(({ list, by, url = 'packages', place }): Problem[] => {
      const message = `On ${machines.label}, ${by} downloads ${url} and cannot be given the proxy and the CA, so the node may never boot.`;
      const [data, fix] = [{ pool: machines.label, by, url }, unreachableDownload.remedy];
      return list ? [] : [{ id: 'before-commands', data, severity: 'warning', isUnsafe: true, message, fix, place }];
    }),
  ),
};
