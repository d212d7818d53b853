import type { Problem } from '../../../../core/documents';
import { isProxyVariable, READABLE_LOGIN } from '../../../../core/environment';
import { hasPassword } from '../../../../core/network';
import type { Rule } from '../../../../model';
import type { KubeadmTopology } from '../read';

export const readableLogin: Rule<KubeadmTopology> = {
  id: 'readable-login',
  summary: "The proxy's password is on a drop-in's Environment= line, which systemctl show prints for any user.",
  remedy: READABLE_LOGIN.fix,
  check: (topology) =>
    topology.machines.flatMap(({ units }) =>
      units
        .flatMap(({ files }) => files)
        .filter(({ dropIn }) =>
          dropIn?.assignments.some(({ name, value }) => isProxyVariable(name) && hasPassword(value)),
        )
        .slice(0, 1)
        .map(({ place }): Problem => ({ ...READABLE_LOGIN, severity: 'info', place, prop: ['proxy', 'credentials'] })),
    ),
};
