import { ApiObject, type ApiObjectProps, App, type JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Manifest } from '../core/documents';
import { isMap, type Json } from '../core/values';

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
  private touched: boolean;

  constructor(
    scope: Construct,
    id: string,
    readonly manifest: Manifest,
  ) {
    super(scope, id, manifest as ApiObjectProps);
    this.touched = App.of(this).resolvers.length > BUILT_IN_RESOLVERS || !isPlainData(manifest);
    const { metadata } = this;
    for (const name of METADATA_MUTATORS) {
      const mutate = metadata[name].bind(metadata) as (...parameters: unknown[]) => void;
      metadata[name] = (...parameters: unknown[]): void => {
        this.touched = true;
        mutate(...parameters);
      };
    }
  }

  get changed(): boolean {
    return this.touched;
  }

  override addJsonPatch(...operations: JsonPatch[]): void {
    this.touched = true;
    super.addJsonPatch(...operations);
  }

  /** The same as cdk8s gives, which spends a third of a large synth on resolving values that need none. */
  override toJson(): unknown {
    if (this.touched || process.env.CDK8S_DISABLE_SORT) return super.toJson();
    const { apiVersion, kind, metadata, ...rest } = this.manifest;
    return { apiVersion, kind, metadata: sorted(this.metadata.toJson()), ...(sorted(rest) as Json) };
  }
}
