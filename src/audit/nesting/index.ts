/** From the documents of a run to all the objects in them. */
import { createInventory, type Inventory, type Manifest, NO_KIND, typeOf, type SourceInfo } from '../../core/documents';
import { PLATFORMS } from '../../platforms';
import { mergingsOf } from './kustomize';
import { withNested } from './objects';

const READ_TYPES = new Set(PLATFORMS.flatMap(({ readers }) => Object.keys(readers)).filter((type) => type !== NO_KIND));

export function openInventory(
  documents: readonly Manifest[],
  about: (object: Manifest) => SourceInfo = () => ({}),
): Inventory {
  const objects = withNested(documents, (object) => READ_TYPES.has(typeOf(object)));
  return createInventory(
    objects,
    about,
    mergingsOf(objects, (object) => about(object).file),
  );
}
