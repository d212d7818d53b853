import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { read } from './files';
import { outside } from './tools';

/** The schema of each served beta version of a kind, in every set of CRDs. */
export function schemasOf(kind) {
  const folder = outside('CRDS_DIR', 'crds');
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(`/${kind.toLowerCase()}s.yaml`))
    .flatMap((name) => loadAll(read(join(folder, name))).find(Boolean).spec.versions)
    .filter(({ served, name }) => served && name.includes('beta'))
    .map(({ schema }) => schema.openAPIV3Schema);
}

export const schemaAt = (schema, path) => path.reduce((inner, key) => inner?.properties?.[key], schema);
