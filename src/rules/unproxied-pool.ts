import type { Problem } from '../core/documents';
import { capitalize, listAt, valueAt } from '../core/values';
import type { Rule } from '../model';
import { isKubeadm, type KubeadmTopology, type Machines } from '../platforms/kubeadm/read';
import { SHAPES, VARIABLES } from '../platforms/vks/classes';
import { isVks, type VksTopology } from '../platforms/vks/read';
import { pathIn, scopesOf } from '../platforms/vks/variables';

function droppedByOverride({ object }: VksTopology): Problem[] {
  const [, ...pools] = scopesOf(object);
  return [SHAPES.current.proxy, SHAPES.current.trust].flatMap((variable) => {
    const own = pathIn(object, { path: VARIABLES }, variable);
    if (!own || !valueAt(object, own)) return [];
    return pools.flatMap((scope): Problem[] => {
      const path = pathIn(object, scope, variable);
      if (!path || valueAt(object, path)) return [];
      const [name, part] = variable;
      const message = `The ${name} override of ${scope.pool} replaces the whole variable and has no ${part}, so those nodes ${part === 'trust' ? 'do not trust the CA' : 'have no proxy'}.`;
      return [{ severity: 'warning', message, fix: `Copy ${part} into the override.`, place: { object, path } }];
    });
  });
}

function withoutRuntimeProxy({ machines }: KubeadmTopology): Problem[] {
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
      return [
        {
          severity: 'warning',
          message: `${whose} has no proxy drop-in for containerd, and ${though}, so images are pulled without the proxy.`,
          fix: 'Add /etc/systemd/system/containerd.service.d/http-proxy.conf.',
          place,
        },
      ];
    }
    if (!trusted || each.trust.length > 0 || listAt(each.object, place.path).length === 0) return [];
    return [
      {
        severity: 'warning',
        message: `${whose} lacks the CA that ${trusted.label} is given, so it may not trust the proxy.`,
        fix: 'Give it the same file and commands.',
        place,
      },
    ];
  });
}

export const unproxiedPool: Rule = {
  id: 'unproxied-pool',
  summary:
    'Some machines of a cluster get no proxy or no CA: a VKS override drops them, or a kubeadm template lacks the files.',
  remedy: 'Give every pool the same settings.',
  check: (topology) =>
    isVks(topology) ? droppedByOverride(topology) : isKubeadm(topology) ? withoutRuntimeProxy(topology) : [],
};
