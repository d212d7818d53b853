/** The fourth law: `import` and then `synth` rolls nothing, for a cluster in which `check` finds no missing entry or CA. */
import { join } from 'node:path';
import { checkManifests } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { createInventory } from '../../src/core/documents';
import { dumpDocuments } from '../../src/core/values';
import { diffManifests } from '../../src/diff';
import { generateFleet } from '../../src/fleet/generate';
import { parseFleet, readFleetDocument } from '../../src/fleet/read';
import { importClusters } from '../../src/import';
import { PASSWORD } from '../support/clusters';
import { scratch } from '../support/files';
import { inputOfText } from '../support/inputs';
import { accepted, cluster, errors } from './inputs';

/** As another tool would have made it: with its own order, names and files, and without some entries and our annotations. */
function foreign({ objects, noProxy }, ranks) {
  const list = String(noProxy).split(',');
  const own = list
    .map((entry, index) => [ranks[index % ranks.length], entry])
    .filter(([rank]) => rank > 2)
    .sort(([a], [b]) => a - b)
    .map(([, entry]) => entry);
  const text = JSON.stringify(objects)
    .replaceAll(JSON.stringify(list), JSON.stringify(own))
    .replaceAll(list.join(','), own.join(','))
    .replace(/(proxy-ca|proxy|ca)-([0-9a-f]{8})/g, 'their-$2')
    .replaceAll('http-proxy.conf', '10-egress.conf');
  return JSON.parse(text, (key, value) =>
    ranks[0] % 2 && /^cdk8s-noproxy\/(?!api-via|variable-shape)/.test(key) ? undefined : value,
  );
}

test('a cluster that lacks nothing comes back with every spec as it was', async () => {
  process.env.PROXY_PASSWORD = PASSWORD;
  await fc.assert(
    fc.asyncProperty(cluster, fc.array(fc.nat(100), { minLength: 20, maxLength: 20 }), async (input, ranks) => {
      const objects = foreign(accepted(input), ranks);
      const findings = checkManifests(objects);
      const lacks = ({ rule, severity }) =>
        severity !== 'info' && ['missing-destination', 'api-tunnel', 'unused-ca'].includes(rule);
      fc.pre(errors(findings).length === 0 && !findings.some(lacks));
      const { files, clusters, secrets } = await importClusters(inputOfText(dumpDocuments(objects)));
      expect([...files.values()].join()).not.toContain(encodeURIComponent(PASSWORD).slice(0, 6));
      // Import accepts no risk for the user, and what a construct makes has nothing to keep private.
      expect([...files.keys()].filter((name) => name.startsWith('private'))).toEqual([]);
      if (secrets.variables.size > 0)
        files.set('fleet.yaml', `${files.get('fleet.yaml')}    acknowledge: { exposed-credentials: Sealed. }\n`);
      const generated = generateFleet(
        parseFleet(readFleetDocument(join(scratch(Object.fromEntries(files)), 'fleet.yaml'))),
      );
      expect([errors(generated.diagnostics), clusters[0].change, clusters[0].unmanaged]).toEqual([
        [],
        undefined,
        undefined,
      ]);
      const output = generated.clusters[0].objects.map(({ object }) => object);
      const specs = (all) =>
        Object.fromEntries(
          all.filter(({ spec }) => spec).map(({ kind, metadata, spec }) => [`${kind} ${metadata.name}`, spec]),
        );
      expect(specs(output)).toEqual(specs(objects));
      expect(
        diffManifests(createInventory(objects), createInventory(output), {}).filter(({ impact }) => impact !== 'none'),
      ).toEqual([]);
    }),
  );
});
