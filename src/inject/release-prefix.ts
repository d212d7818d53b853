/** What starts the names of the objects that `inject` adds. Helm refuses to install an object that another release owns. */
import { isLabel, type Manifest, nameOf } from '../core/documents';
import { commonest, InputError, quote, shortHash, stringAt } from '../core/values';
import { isHook, workloadsIn } from '../platforms/generators';

/** The value that most objects have, and of several such the first in the alphabet. */
function commonLabel(objects: readonly Manifest[], key: string): string | undefined {
  const values = objects.flatMap((object) => stringAt(object, ['metadata', 'labels', key]) ?? []);
  return commonest(values.filter(isLabel).sort());
}

/** Helm does not tell its plugin the release's name. `release` is the older label, which without `heritage` may mean anything. */
function nameUnderHelm(objects: readonly Manifest[]): string | undefined {
  const older = objects.filter((object) => stringAt(object, ['metadata', 'labels', 'heritage']));
  const release = commonLabel(older, 'release');
  if (release) return release;
  // No two releases of a namespace have the same workload. A hook's name may change with each revision.
  const all = workloadsIn(objects).map(({ object }) => object);
  const lasting = all.filter((object) => !isHook(object));
  const [name] = (lasting.length > 0 ? lasting : all).map(nameOf).filter(Boolean).sort();
  return name && (isLabel(name) ? name : shortHash(name));
}

/** `given` is the user's own, and may be empty. */
export function releasePrefix(objects: readonly Manifest[], given: string | undefined, isUnderHelm: boolean): string {
  const name =
    given?.replace(/-$/, '') ??
    commonLabel(objects, 'app.kubernetes.io/instance') ??
    (isUnderHelm ? nameUnderHelm(objects) : undefined);
  if (given && !isLabel(name ?? ''))
    throw new InputError(
      `The prefix ${quote(given)} cannot start an object's name. Use up to 63 lower-case letters, digits and inner dashes.`,
    );
  return name ? `${name}-` : '';
}
