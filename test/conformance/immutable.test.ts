/**
 * Each transition rule of HyperShift's CRDs, found in the CRDs themselves. The server gets them without their other
 * validation, so that any value can be tried, and `diff` must call refused exactly what the server refuses.
 */
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { createInventory } from '../../src/core/documents';
import { merge } from '../../src/core/values';
import { diffManifests } from '../../src/diff';
import { read } from '../support/files';
import { outside, until } from '../support/tools';
import { useApiServer } from './api-server';

const RULES = 'x-kubernetes-validations';
const KEPT = [
  'type',
  'default',
  'enum',
  'maxLength',
  'maxItems',
  'maxProperties',
  'anyOf',
  'x-kubernetes-int-or-string',
  'x-kubernetes-preserve-unknown-fields',
];
const mapValues = (map, change) => Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));

function onlyTransitions(schema) {
  const rules = schema[RULES]?.filter(({ rule }) => rule.includes('oldSelf'));
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([key]) => KEPT.includes(key))),
    ...(rules?.length > 0 && { [RULES]: rules }),
    ...(schema.properties && { properties: mapValues(schema.properties, onlyTransitions) }),
    ...(schema.items && { items: onlyTransitions(schema.items) }),
    ...(schema.additionalProperties && { additionalProperties: onlyTransitions(schema.additionalProperties) }),
  };
}

/** Some different values that fit a schema. */
function valuesOf(schema) {
  if (schema.enum) return schema.enum.slice(0, 5);
  if (schema.type === 'array')
    return valuesOf(schema.items)
      .slice(0, 2)
      .map((item) => [item]);
  if (schema.type === 'boolean') return [true, false];
  if (schema.type === 'integer') return [1400, 1500];
  if (schema.type !== 'object') return ['1', '2'];
  const [key, inner] = Object.entries(schema.properties).find(([, each]) => valuesOf(each).length > 1);
  return valuesOf(inner)
    .slice(0, 2)
    .map((value) => ({ [key]: value }));
}

/** The fields that a rule is on, or that it names. */
function* ruledFields(schema, path) {
  for (const { rule } of schema[RULES] ?? []) {
    const keys = [...rule.matchAll(/oldSelf\.(\w+)/g)].map(([, key]) => key);
    if (keys.length === 0) yield [path, schema];
    for (const key of keys) yield [[...path, key], schema.properties[key]];
  }
  for (const [key, inner] of Object.entries(schema.properties ?? {})) yield* ruledFields(inner, [...path, key]);
}

const nested = (path, value) => path.reduceRight((inner, key) => ({ [key]: inner }), value);

describe.each(['4.20', '4.22'])('HyperShift %s', (operatorVersion) => {
  const server = useApiServer();

  test.each(['hostedclusters', 'nodepools'])('%s: each such field is set, changed and removed', async (plural) => {
    const crd = loadAll(
      read(join(outside('CRDS_DIR', 'crds'), `hypershift-${operatorVersion}`, `${plural}.yaml`)),
    ).find(Boolean);
    const version = crd.spec.versions.find(({ name }) => name === 'v1beta1');
    const spec = onlyTransitions(version.schema.openAPIV3Schema.properties.spec);
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
    server.must(
      ['create', '-f', '-'],
      [{ ...crd, spec: { ...crd.spec, versions: [{ name: 'v1beta1', served: true, storage: true, schema }] } }],
    );
    await until('the CRD', () => server.must(['api-resources', '-o', 'name']).includes(plural));

    const fields = new Map([...ruledFields(spec, ['spec'])].map(([path, own]) => [path.join('.'), own]));
    const base = {
      platform: { type: 'AWS' },
      ...(plural === 'hostedclusters' && { services: [{ service: 'APIServer' }] }),
    };
    const cases = [...fields].flatMap(([field, own]) => {
      const values = [undefined, ...valuesOf(own)];
      // Both are required, and a rule cannot be evaluated without them.
      const tried = /^spec\.(services|platform\.type|platform\.azure\.private\.(type|swift\.\w+))$/.test(field)
        ? values.slice(1)
        : values;
      return tried.flatMap((from) => tried.filter((to) => to !== from).map((to) => ({ field, from, to })));
    });
    const objectsWith = (side) =>
      cases.map((each, index) => {
        const head = {
          apiVersion: `${crd.spec.group}/v1beta1`,
          kind: crd.spec.names.kind,
          metadata: { name: `case-${index}`, namespace: 'clusters' },
        };
        return JSON.parse(JSON.stringify(merge({ ...head, spec: base }, nested(each.field.split('.'), each[side]))));
      });
    const [before, after] = ['from', 'to'].map(objectsWith);
    server.must(['apply', '-f', '-'], before);
    const refusals = server.refusal(after);
    const changes = diffManifests(createInventory(before), createInventory(after), { operatorVersion });
    const refusedBy = (isRefused) =>
      cases.filter((_, index) => isRefused(`case-${index}`)).map((each) => JSON.stringify(each));
    const byServer = refusedBy((name) => refusals.includes(`"${name}" is invalid`));
    expect(byServer.length).toBeGreaterThanOrEqual(fields.size);
    expect(
      refusedBy((name) => changes.some(({ object, impact }) => object.name === name && impact === 'refused')),
    ).toEqual(byServer);
  });
});
