/** Fast reading and writing, with js-yaml. Positions come from the slower `yaml` package, and only on demand. */
import * as jsYaml from 'js-yaml';
import { type Json, memoize } from '../../../core/values';
import { MAX_DEPTH } from '../../limits';

const { merge } = (jsYaml as unknown as { types: { merge: jsYaml.Type } }).types;

// Other tools' tags, such as CloudFormation's, are no reason to call a file broken.
const anyTag = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new jsYaml.Type('', { kind, multi: true }));
const READING = jsYaml.CORE_SCHEMA.extend({ implicit: [merge], explicit: anyTag });

// Kubernetes reads YAML 1.1, where these are numbers too. A type that claims them makes js-yaml quote them.
const oldNumber = new jsYaml.Type('tag:yaml.org,2002:value', {
  kind: 'scalar',
  resolve: (text: string) => /^(=|[-+]?(0[box][\da-f_]+|[\d_]*\.?[\d_]*(e[-+]?\d+)?))$/i.test(text),
});
const WRITING = jsYaml.DEFAULT_SCHEMA.extend({ implicit: [oldNumber] });

export function loadYaml(text: string, listener?: jsYaml.LoadOptions['listener']): unknown {
  if (!listener && /^\s*[{[]/.test(text)) {
    try {
      return JSON.parse(text);
    } catch {
      // It may still be YAML in flow style, and if not, js-yaml knows the line.
    }
  }
  // The default of 10,000 merged keys would refuse a large fleet that uses `<<`.
  const options = { schema: READING, listener, maxDepth: MAX_DEPTH, maxTotalMergeKeys: 10_000 + text.length };
  return jsYaml.load(text, options);
}

export function dumpYaml(value: unknown): string {
  return jsYaml.dump(value, { schema: WRITING, lineWidth: -1, noRefs: true });
}

const dumpData = memoize((json) => dumpYaml({ data: JSON.parse(json) as unknown }), 64);

/** A fleet's ConfigMaps all hold the same CA, which costs as much to write as the rest of a cluster. */
export function dumpObject(object: Json): string {
  const { data, ...rest } = object;
  return data === undefined ? dumpYaml(object) : dumpYaml(rest) + dumpData(JSON.stringify(data));
}

export function dumpDocuments(values: readonly unknown[]): string {
  return values.map(dumpYaml).join('---\n');
}
