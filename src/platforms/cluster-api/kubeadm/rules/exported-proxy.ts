import type { Problem } from '../../../../core/documents';
import type { Rule } from '../../../../model';
import type { KubeadmTopology } from '../read';

export const exportedProxy: Rule<KubeadmTopology> = {
  id: 'exported-proxy',
  summary:
    'A command exports a proxy variable before kubeadm, which copies it into the API server, the controllers and kube-proxy.',
  remedy:
    'Set the variable for the one command that needs it. For the API server, use clusterConfiguration.apiServer.extraEnvs.',
  check: (topology) =>
    topology.machines.flatMap(({ commands, isControlPlane }): Problem[] => {
      const command = commands.find(({ value }) => /(^|[;&\n])\s*export\s[^\n;]{0,2000}https?_proxy\b/i.test(value));
      if (!command || !isControlPlane || commands.some(({ value }) => /\bunset\s.*_proxy/i.test(value))) return [];
      const message =
        "kubeadm runs in the same shell as this export, and copies the proxy into the control plane's pods, whose calls to webhooks and nodes may then go to it.";
      const fix = 'Put the variable before the one command that needs it, without export.';
      return [{ severity: 'warning', message, fix, place: command.place }];
    }),
};
