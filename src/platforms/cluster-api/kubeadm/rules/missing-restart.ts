import type { Problem } from '../../../../core/documents';
import { itemPaths, series } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { missingCommands, scriptOf } from '../bootstrap';
import type { KubeadmTopology, Machines } from '../read';

function checkMachines(machines: Machines): Problem[] {
  const { object, path, format, commands, settings } = machines;
  // Ignition writes its files before systemd starts.
  if (format !== 'cloud-config') return [];
  const script = scriptOf(machines);
  // kubeadm restarts the kubelet itself, and a runtime that is installed later starts with its drop-in.
  const runtimes = [...settings].filter(
    ([unit]) => unit !== 'kubelet' && !new RegExp(`install\\b.*${unit}`).test(script),
  );
  return runtimes.flatMap(([unit, setting]): Problem[] => {
    const missing = missingCommands(script, unit);
    if (missing.length === 0) return [];
    const list = { object, path: [...path, 'preKubeadmCommands'] };
    // A script of the image's own may do it unseen.
    const seenAll = !/\.sh\b|\b(ba)?sh\s/.test(script) && commands.length === itemPaths(object, list.path).length;
    return [
      {
        severity: seenAll ? 'error' : 'warning',
        message: `${unit} is running before its drop-in is written, and no command makes it reload and restart, so it pulls images without the proxy.`,
        fix: `Add ${series(missing.map((command) => `"${command}"`))} to preKubeadmCommands.`,
        place: commands.length > 0 ? list : setting.place,
        edits: seenAll ? [{ kind: 'append', place: list, items: missing }] : undefined,
      },
    ];
  });
}

export const missingRestart: Rule<KubeadmTopology> = {
  id: 'missing-restart',
  summary: 'The container runtime gets a proxy drop-in, but is not reloaded and restarted before kubeadm runs.',
  remedy: 'Add systemctl daemon-reload and systemctl restart containerd to preKubeadmCommands.',
  check: (topology) => topology.machines.flatMap(checkMachines),
};
