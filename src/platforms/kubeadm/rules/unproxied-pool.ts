import type { Problem } from '../../../core/documents';
import { capitalize, listAt } from '../../../core/values';
import type { KubeadmTopology, Machines } from '../read';

export function withoutRuntimeProxy({ machines }: KubeadmTopology): Problem[] {
  const hasRuntimeFile = ({ units }: Machines): boolean =>
    units.some(({ name, files }) => name !== 'kubelet' && files.length > 0);
  // A command, or a file that cannot be seen, may write the drop-in.
  const mayHaveOne = ({ commands, files }: Machines): boolean =>
    commands.some(({ value }) => /service\.d|set-environment/.test(value)) ||
    files.some(
      ({ path, content }) => /system\.conf|containerd\.service$/.test(path) || content?.value.includes('.service.d'),
    );
  const elsewhere = (each: Machines): boolean =>
    each.settings.size > 0 ||
    each.files.some(
      ({ path, content }) =>
        /^\/etc\/(environment|profile|systemd)/.test(path) && /https?_proxy=/i.test(content?.value ?? ''),
    );
  const proxied = machines.some(hasRuntimeFile);
  const trusted = machines.find(({ trust, settings }) => trust.length > 0 && settings.size > 0);
  return machines.flatMap((each): Problem[] => {
    const place = { object: each.object, path: [...each.path, 'files'] };
    const whose = each.isControlPlane ? capitalize(each.label) : `The pool ${each.label}`;
    if (!hasRuntimeFile(each) && !mayHaveOne(each) && (proxied || elsewhere(each))) {
      const though = elsewhere(each)
        ? "it does not read the proxy from /etc/environment, from another unit's drop-in or from another folder"
        : 'other machines of the cluster have one';
      const message = `${whose} has no proxy drop-in for containerd, and ${though}, so images are pulled without the proxy.`;
      const fix = 'Add /etc/systemd/system/containerd.service.d/http-proxy.conf.';
      return [{ severity: 'warning', message, fix, place }];
    }
    if (!trusted || each.trust.length > 0 || listAt(each.object, place.path).length === 0) return [];
    const message = `${whose} lacks the CA that ${trusted.label} is given, so it may not trust the proxy.`;
    return [{ severity: 'warning', message, fix: 'Give it the same file and commands.', place }];
  });
}
