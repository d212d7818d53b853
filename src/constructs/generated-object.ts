import { ApiObject, ApiObjectMetadataDefinition, type ApiObjectProps, App, type JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { annotationsOf, type Manifest } from '../core/documents';
import { isMap, type Json, mapAt } from '../core/values';
import { mergedOptions, SYNC_OPTIONS } from '../model/writing';
import { delivered, unwrapped } from '../platforms/generators';

/** cdk8s's own: for lazy values, tokens and number-or-string unions. */
const BUILT_IN_RESOLVERS = 3;
const METADATA_MUTATORS = ['add', 'addAnnotation', 'addLabel', 'addFinalizers', 'addOwnerReference'] as const;

/** `overrides` may hold a `Lazy` or another value that only a resolver can turn into JSON. */
function isPlainData(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function';
  return (Array.isArray(value) || value.constructor === Object) && Object.values(value).every(isPlainData);
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isMap(value)) return value;
  const result: Json = {};
  for (const key of Object.keys(value).sort()) result[key] = sorted(value[key]);
  return result;
}

/** Knows whether it still is what the engine made. If so, a synth need neither check it again nor resolve it. */
export class GeneratedObject extends ApiObject {
  /** Something has patched it, or it holds values that only cdk8s can resolve. */
  changed: boolean;
  /** What the engine made last. */
  manifest: Manifest;
  /** What ApiObject takes its fields from, at each `toJson`. */
  private readonly fields: Json;

  constructor(scope: Construct, id: string, manifest: Manifest) {
    const fields = { ...manifest };
    super(scope, id, fields as ApiObjectProps);
    [this.manifest, this.fields] = [manifest, fields];
    this.changed = App.of(this).resolvers.length > BUILT_IN_RESOLVERS || !isPlainData(manifest);
    const { metadata } = this;
    const addAnnotation = metadata.addAnnotation.bind(metadata);
    let syncOptions: string | undefined;
    metadata.addAnnotation = (key, value): void => {
      if (key === SYNC_OPTIONS)
        value = syncOptions = mergedOptions(syncOptions ?? annotationsOf(this.manifest)[key], value);
      addAnnotation(key, value);
    };
    for (const name of METADATA_MUTATORS) {
      const mutate = metadata[name].bind(metadata) as (...parameters: unknown[]) => void;
      metadata[name] = (...parameters: unknown[]): void => {
        this.changed = true;
        mutate(...parameters);
      };
    }
  }

  /** Takes a later version of what the engine made. The user's patches, labels and annotations stay. */
  update(manifest: Manifest): void {
    const prototype = ApiObjectMetadataDefinition.prototype;
    for (const [part, add] of [
      ['labels', 'addLabel'],
      ['annotations', 'addAnnotation'],
    ] as const) {
      const [old, next] = [mapAt(this.manifest, ['metadata', part]), mapAt(manifest, ['metadata', part])];
      const ofChart = part === 'labels' ? this.chart.labels : {};
      // cdk8s leaves out a key whose value is undefined.
      for (const key of Object.keys({ ...old, ...next }).filter((each) => old[each] !== next[each]))
        prototype[add].call(this.metadata, key, (next[key] ?? ofChart[key]) as string);
    }
    Object.assign(this.fields, (this.manifest = manifest));
    this.changed ||= !isPlainData(manifest);
  }

  /** With all that has been done to it, as the rules read it. */
  current(): Manifest {
    return unwrapped(this.toJson() as Manifest);
  }

  override addJsonPatch(...operations: JsonPatch[]): void {
    this.changed = true;
    super.addJsonPatch(...operations);
  }

  override toJson(): unknown {
    return delivered(this.resolved());
  }

  /** The same as cdk8s gives, which spends a third of a large synth on resolving values that need none. */
  private resolved(): Manifest {
    if (this.changed || process.env.CDK8S_DISABLE_SORT) return super.toJson() as Manifest;
    const { apiVersion, kind, metadata, ...rest } = this.manifest;
    return { apiVersion, kind, metadata: sorted(this.metadata.toJson()), ...(sorted(rest) as Json) };
  }
}

/** cdk8s makes `instanceof` true of every ApiObject, for any of its subclasses. */
export function isGenerated(object: ApiObject): object is GeneratedObject {
  return object.constructor === GeneratedObject;
}
