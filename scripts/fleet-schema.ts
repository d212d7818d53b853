/** The fleet file's JSON Schema: the shapes from the props' schemas, and the descriptions from their doc comments. */
import type ts from 'typescript';
import * as z from 'zod';
import { FLEET_KINDS, fleetProxySchema, fleetShape, pathsSchema } from '../src/fleet/schema';
import { OWN_CLUSTER, ownClusterSchema } from '../src/generate/recipes';
import { CLUSTER_KINDS, hubSchema } from '../src/platforms/generators';
import { exportedType, literalsOf, mapsOf, propsOf } from './props';

interface Schema {
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  [key: string]: unknown;
}

/** Defaults may supply any key, so none is required. */
function describe(schema: Schema, type: ts.Type): Schema {
  if (schema.oneOf) [schema.anyOf, schema.oneOf] = [schema.oneOf, undefined];
  for (const inner of [...(schema.anyOf ?? []), ...(schema.items ? [schema.items] : [])]) describe(inner, type);
  delete schema.required;
  const properties = Object.entries(schema.properties ?? {});
  const fits = (map: ts.Type): boolean =>
    properties.every(([key, { const: value }]) =>
      propsOf(map).some(
        (prop) => prop.name === key && (value === undefined || literalsOf(prop.type).includes(value as string)),
      ),
    );
  const map = mapsOf(type).find(fits);
  for (const prop of map && properties.length > 0 ? propsOf(map) : []) {
    const own = schema.properties[prop.name];
    if (!own) continue;
    own.description =
      [prop.description, prop.fallback && `Default: ${prop.fallback}.`].filter(Boolean).join(' ') || undefined;
    describe(own, prop.type);
  }
  return schema;
}

function convert(schema: z.ZodType, typeName: string): Schema {
  const { $schema, ...json } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return describe(json as Schema, exportedType(typeName));
}

const FREE_KEYS = { patternProperties: { '^x-': {} } };

export function fleetSchema(): unknown {
  const kinds = [...FLEET_KINDS];
  const proxy = {
    description: "Merged over the fleet's proxy. `false` for none.",
    anyOf: [{ $ref: '#/$defs/proxy' }, { const: false }],
  };
  const { $schema, ...paths } = z.toJSONSchema(pathsSchema, { io: 'input' });
  /** With what a file gives in another way than a program. */
  const withFileKeys = (json: Schema, first: object = {}): Schema => {
    const additionalTrustedCa = { ...json.properties.additionalTrustedCa, ...paths };
    return { ...json, ...FREE_KEYS, properties: { ...first, ...json.properties, proxy, additionalTrustedCa } };
  };
  const definitions = kinds.map((kind) => {
    const json =
      kind === OWN_CLUSTER
        ? convert(ownClusterSchema, 'FleetClusterProxy')
        : convert(CLUSTER_KINDS[kind].schema, `${kind}Props`);
    const manifests = kind === OWN_CLUSTER && {
      manifests: {
        description: 'Your own manifests: a file or a folder, or a list of them, relative to this file.',
        ...paths,
      },
    };
    const site = { description: 'One of `sites`.', type: 'string' };
    return [kind, withFileKeys(json, { kind: { const: kind }, site, ...manifests })];
  });
  const top = convert(z.strictObject(fleetShape), 'FleetOutline');
  const defaults = {
    description: "Per kind. A cluster's own keys win, maps merge, and lists replace.",
    type: 'object',
    additionalProperties: false,
    ...FREE_KEYS,
    properties: Object.fromEntries(kinds.map((kind) => [kind, { $ref: `#/$defs/${kind}` }])),
  };
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: 'cdk8s-noproxy fleet file',
    ...top,
    ...FREE_KEYS,
    required: ['version', 'clusters'],
    properties: {
      ...top.properties,
      proxy: { description: 'The proxy of every cluster that does not say otherwise.', $ref: '#/$defs/proxy' },
      defaults,
      hub: {
        description: "The management cluster's own Proxy and CA: the props of `HubProxy`.",
        ...withFileKeys(convert(hubSchema, 'HubProxyProps')),
      },
      sites: {
        description: "Between the fleet and its clusters. A site's entries add to the fleet's.",
        type: 'object',
        ...FREE_KEYS,
        additionalProperties: {
          type: 'object',
          additionalProperties: false,
          ...FREE_KEYS,
          properties: { proxy, defaults, workloads: { $ref: '#/properties/workloads' } },
        },
      },
      clusters: {
        type: 'array',
        items: {
          type: 'object',
          required: ['kind', 'name'],
          properties: { kind: { enum: kinds } },
          allOf: kinds.map((kind) => ({
            if: { required: ['kind'], properties: { kind: { const: kind } } },
            then: { $ref: `#/$defs/${kind}` },
          })),
        },
      },
    },
    $defs: { proxy: convert(fleetProxySchema, 'FleetProxy'), ...Object.fromEntries(definitions) },
  };
}
