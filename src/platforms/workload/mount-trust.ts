import { type Diagnostic, formatRef, leftAlone, notWritten, refOf } from '../../core/documents';
import { series } from '../../core/values';
import { editContainer, mountVolume } from './container';
import { isOurMount, isWithin, VOLUME } from './mounts';
import type { Container, WorkloadTopology } from './read';
import type { TrustPlan } from './trust';

export function hasOwnMountAt({ mounts }: Container, mountPath: string): boolean {
  return mounts.some((mount) => mount.path === mountPath && !isOurMount(mount));
}

/** Mounts the CA into a container and points its clients there, as far as the container's own settings leave room. */
export function mountTrust({ object, layout }: WorkloadTopology, container: Container, trust: TrustPlan): Diagnostic[] {
  const { mountPath } = trust;
  const whose = `In ${formatRef(refOf(object))}, ${container.label}`;
  if (!layout.spec) return [];
  if (hasOwnMountAt(container, mountPath)) {
    const message = `${whose} has its own mount at ${mountPath}, so the CA is not mounted.`;
    return [notWritten(['trust', 'mountPath'], { message, fix: 'Choose another folder in trust.mountPath.' })];
  }
  mountVolume(object, layout.spec, container.path, VOLUME, trust.volume, mountPath);
  const editor = editContainer(object, container);
  const kept: string[] = [];
  for (const [name, value] of Object.entries(trust.variables)) {
    const own = container.environment.variables.get(name);
    // No variable may name a file of the image that one of the container's own mounts hides.
    const hidden = container.mounts.some(
      ({ path }) => path !== mountPath && isWithin(value, path) && !isWithin(value, mountPath),
    );
    if (name === 'SSL_CERT_DIR') editor.addFolders(name, value);
    else if (own && own.value !== '' && own.value !== value) kept.push(name);
    else if (!hidden) editor.fill([name], { value });
  }
  const message = `${whose} keeps its own ${series(kept)}, so what reads that may not trust the proxy.`;
  return kept.length > 0
    ? [leftAlone(['trust'], { message, fix: "Add the proxy's CA to what it names, or take it out." })]
    : [];
}
