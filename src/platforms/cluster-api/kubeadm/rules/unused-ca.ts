import { osOfStore, REFRESH, TRUST_STORES } from '../../../../core/certificates';
import type { Problem } from '../../../../core/documents';
import { scriptOf } from '../bootstrap';
import type { Machines } from '../read';

export function unrefreshedCas(machines: Machines): Problem[] {
  // Under Ignition the system refreshes its store at boot.
  if (machines.format === 'ignition') return [];
  return machines.files.flatMap(({ path, place }): Problem[] => {
    const os = osOfStore(path);
    // Go reads every file in Photon's folder, refreshed or not.
    if (!os || os === 'photon') return [];
    if (os === 'ubuntu' && !path.endsWith('.crt')) {
      const message = `update-ca-certificates passes over ${path}, as its name does not end in .crt, so the CA is never trusted.`;
      return [{ severity: 'warning', message, fix: 'Rename it.', place }];
    }
    if (REFRESH.test(scriptOf(machines))) return [];
    const { refresh } = TRUST_STORES[os];
    const message = `No command runs ${refresh} before kubeadm, so ${path} is not trusted when images are pulled.`;
    const fix = `Put it first in preKubeadmCommands, and restart containerd after it.`;
    return [{ severity: 'warning', message, fix, place }];
  });
}
