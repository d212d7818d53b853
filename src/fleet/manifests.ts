/** The user's own manifests of a fleet file's `ClusterProxy`. */
import { isAbsolute, sep } from 'node:path';
import { type Diagnostic, formatSpan, invalidProp, underProp } from '../core/documents/diagnostic';
import { objectsIn } from '../core/documents/inventory';
import { kindOf, type Manifest } from '../core/documents/manifest';
import { parseProps } from '../core/props/parse-props';
import { asKubernetesReads, InputError, valueAt } from '../core/values';
import { type Input, inputOf, readInput } from '../files/input';
import { isSynthOutput } from '../files/output-folder';
import { assertNoBytesLost, type Origin } from '../files/source';
import { yaml } from '../files/yaml';
import { type OwnManifests, withMarksFilled } from './marks';
import { pathsSchema } from './schema';

export function refuseEncrypted(objects: Iterable<readonly [Manifest, Origin]>): void {
  for (const [object, { document }] of objects) {
    assertNoBytesLost(document, object);
    if (valueAt(document.value, ['sops', 'mac']))
      throw new InputError(
        `${document.source.name} is encrypted with SOPS, and a copy could not be decrypted. Run sops decrypt on it, and pass the result instead.`,
      );
  }
}

/** The objects of an input as Kubernetes would take them. */
export function objectsToWrite({ documents }: Input): Map<Manifest, Origin> {
  return new Map(
    documents.flatMap((document) => {
      const value = document.source.format === yaml ? asKubernetesReads(document.text, document.value) : undefined;
      return [...objectsIn(value)].flatMap(({ object, path }) =>
        kindOf(object) && object.apiVersion ? [[object, { document, path }] as const] : [],
      );
    }),
  );
}

/** A folder of manifests may hold the output that is made from them. */
function withoutOutput(input: Input): Input {
  const own = input.files.filter(({ source }) => !source.inFolder || !isSynthOutput(source.name, source.text));
  return own.some(({ documents }) => documents.some(({ value }) => valueAt(value, ['kind'])))
    ? inputOf(own, input.unreadable)
    : input;
}

export function readManifests(given: unknown, folder: string): OwnManifests {
  const prop = ['manifests'];
  const refused = (faults: readonly Diagnostic[]): OwnManifests => ({ objects: new Map(), faults });
  const givePath = "Give the path of the cluster's manifests, relative to this file.";
  if (given == null)
    return refused([invalidProp(prop, { id: 'required', message: 'This is required, but missing.', fix: givePath })]);
  const parsed = parseProps(pathsSchema, given);
  if (parsed.props === undefined) return refused(underProp(prop, parsed.faults));
  const paths = [parsed.props]
    .flat()
    .map((path) => (isAbsolute(path) ? path : `${folder}${sep}${path}`.replace(/^\.[\\/](?!-$)/, '')));
  const input = withoutOutput(readInput(paths, { keepsManifests: true }));
  const unreadable = input.unreadable.map(({ id, span, message, fix }) => {
    const file = span && formatSpan(span);
    return invalidProp(prop, { id, data: { file }, message: `${file}: ${message}`, fix });
  });
  const unread = input.files.flatMap(({ source: { name, format }, unread: why }) => {
    const fix = 'Give plain manifests, such as the rendered output of the template.';
    return why && format.files.test(name)
      ? invalidProp(prop, { id: 'not-read', data: { file: name }, message: `${name}: ${why}.`, fix })
      : [];
  });
  const found = objectsToWrite(input);
  refuseEncrypted(found);
  const own = withMarksFilled(found, folder);
  const faults = [...unreadable, ...unread, ...own.faults];
  if (faults.length > 0) return refused(faults);
  const message = 'There is no Kubernetes object in these files.';
  return own.objects.size > 0 ? own : refused([invalidProp(prop, { id: 'no-objects', message, fix: givePath })]);
}
