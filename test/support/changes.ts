/** What a change does, told by the platforms' own rules and not by the product's. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { dump, load } from 'js-yaml';
import { generateFleet } from '../../src/fleet/generate';
import { locateInFleet } from '../../src/fleet/locate';
import { parseFleet, readFleetDocument } from '../../src/fleet/read';
import { importClusters } from '../../src/import';
import { CA_FILE, certificate, read, scratch } from './files';
import { inputOfText } from './inputs';

export const CAS = { 'old.pem': read(CA_FILE), 'new.pem': certificate('next-ca') };

/** A line from the middle of a certificate. */
export const lineOf = (pem) => /BEGIN CERTIFICATE-+\s+\S+\s+\S+\s+(\S+)/.exec(pem)[1];

/** All text of some objects, and of whatever is encoded in it. */
export function allText(objects) {
  const decoded = (text, depth) =>
    (depth > 0 ? (text.match(/[A-Za-z\d+/]{32,}=*/g) ?? []) : []).flatMap((run) => {
      const bytes = Buffer.from(run, 'base64');
      const inner = (run.startsWith('H4sI') ? gunzipSync(bytes) : bytes).toString();
      return [inner, ...decoded(inner, depth - 1)];
    });
  const text = JSON.stringify(objects);
  return [text, unescape(text), ...decoded(text, 3)].join('\n');
}

/** By each control plane, pool or workload, what its controller compares to decide on a rollout. */
export function rolloutInputs(objects) {
  const hosted = objects.find(({ kind }) => kind === 'HostedCluster')?.spec;
  const inputs = objects.flatMap(({ kind, metadata, spec }) => {
    const own = (value, name = metadata.name) => [
      [`${kind} ${name}`, dump(value, { sortKeys: true, skipInvalid: true })],
    ];
    if (kind === 'NodePool' || kind === 'HostedCluster')
      return own([hosted.configuration?.proxy, hosted.additionalTrustBundle]);
    if (/^(Kubeadm|RKE2)ControlPlane$/.test(kind)) return own(spec);
    if (/^Machine(Deployment|Pool)$/.test(kind)) return own(spec.template.spec);
    if (kind === 'Deployment') return own(spec.template);
    if (kind !== 'Cluster' || !spec.topology) return [];
    const { variables, controlPlane = {}, workers } = spec.topology;
    return [controlPlane, ...(workers?.machineDeployments ?? [])].flatMap(({ name = 'control plane', ...pool }) => {
      const all = [...variables, ...(pool.variables?.overrides ?? [])];
      return own(Object.fromEntries(all.map((each) => [each.name, each.value])), name);
    });
  });
  return Object.fromEntries(inputs);
}

/** The names of those that roll, and of those that do not. */
export function rollout(before, after) {
  const [old, next] = [before, after].map(rolloutInputs);
  const names = Object.keys(next);
  return {
    rolls: names.filter((name) => old[name] !== next[name]),
    stays: names.filter((name) => old[name] === next[name]),
  };
}

export const asYaml = (objects) => objects.map((object) => dump(object, { lineWidth: -1, noRefs: true })).join('---\n');

/** What `synth` makes of the fleet file of a folder. */
export function synthFolder(folder) {
  const fleet = parseFleet(readFleetDocument(join(folder, 'fleet.yaml')));
  const { clusters, diagnostics } = generateFleet(fleet);
  const objects = clusters.flatMap((cluster) => cluster.objects.map(({ object }) => object));
  return { objects, errors: locateInFleet(fleet, diagnostics, 'error') };
}

/** A folder with those files and both CAs. `synth` takes a function that edits the fleet as it first was. */
export function fleetFolder(files) {
  const folder = scratch({ ...CAS, ...files });
  const synth = (edit = () => undefined) => {
    const fleet = load(files['fleet.yaml']);
    edit(fleet, fleet.clusters[0]);
    writeFileSync(join(folder, 'fleet.yaml'), dump(fleet, { skipInvalid: true }));
    return synthFolder(folder);
  };
  return { folder, files, synth };
}

export async function imported(objects) {
  const { files } = await importClusters(inputOfText(asYaml(objects)));
  return fleetFolder(Object.fromEntries(files));
}
