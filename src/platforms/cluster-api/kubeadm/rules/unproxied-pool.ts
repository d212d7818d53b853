import { REFRESH } from '../../../../core/certificates';
import type { Problem } from '../../../../core/documents';
import { capitalize, listAt, valueAt } from '../../../../core/values';
import type { Trust } from '../../../../model';
import { scriptOf } from '../bootstrap';
import type { KubeadmTopology, Machines } from '../read';

/** A file that a flag of the control plane names, such as oidc-ca-file, and that no command adds to the store, is that flag's. */
function hasProxyCa(machines: Machines): boolean {
  const { object, path, trust, files } = machines;
  const flags = JSON.stringify(valueAt(object, [...path, 'clusterConfiguration']) ?? '');
  const isFlag = ({ place }: Trust): boolean =>
    files.some((file) => file.place === place && flags.includes(`"${file.path}"`));
  return REFRESH.test(scriptOf(machines)) ? trust.length > 0 : !trust.every(isFlag);
}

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
  const trusted = machines.find((each) => each.settings.size > 0 && hasProxyCa(each));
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
