import type { Problem } from '../core/documents';
import { isProxyVariable } from '../core/environment';
import { hasPassword } from '../core/network';
import type { Rule } from '../model';
import { isKubeadm } from '../platforms/kubeadm/read';

export const READABLE_LOGIN = {
  message:
    "systemd shows an Environment= line to every user of the machine, whatever the file's mode, and this one has the proxy's password.",
  fix: 'Keep the URLs in a file of mode 0600 that EnvironmentFile= names.',
};

export const readableLogin: Rule = {
  id: 'readable-login',
  summary: "The proxy's password is on a drop-in's Environment= line, which systemctl show prints for any user.",
  remedy: READABLE_LOGIN.fix,
  check: (topology) =>
    (isKubeadm(topology) ? topology.machines : []).flatMap(({ units }) =>
      units
        .flatMap(({ files }) => files)
        .filter(({ dropIn }) =>
          dropIn?.assignments.some(({ name, value }) => isProxyVariable(name) && hasPassword(value)),
        )
        .slice(0, 1)
        .map(({ place }): Problem => ({ ...READABLE_LOGIN, severity: 'info', place, prop: ['proxy', 'credentials'] })),
    ),
};
