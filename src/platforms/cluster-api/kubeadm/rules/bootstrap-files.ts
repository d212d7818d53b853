import type { Field, Place, Problem } from '../../../../core/documents';
import { groupBy, valueAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import type { KubeadmTopology, Machines } from '../read';

const MAX_FILES = 200;
const MAX_CONTENT = 10_240;
/** A guestinfo value holds 64 KiB of base64, and the cluster's own keys take about 12 KiB of the 48 that leaves. */
const VSPHERE_BYTES = 36 * 1024;

function breaksJinja({ value }: Field): boolean {
  return [
    ['{#', '#}'],
    ['{%', '%}'],
    ['{{', '}}'],
  ].some(([open = '', close = '']) => value.lastIndexOf(open) > value.lastIndexOf(close));
}

function checkMachines({ object, path, format, files, commands, machineTemplate }: Machines): Problem[] {
  const problems: Problem[] = [];
  const report = (message: string, fix: string, place: Place = { object, path: [...path, 'files'] }): number =>
    problems.push({ severity: 'error', message, fix, place });
  const inline = files.flatMap(({ place, content = [] }) =>
    valueAt(object, [...place.path, 'encoding']) === undefined ? content : [],
  );
  for (const [name, [, twin]] of groupBy(files, (file) => file.path))
    if (twin) report(`Two files have the path ${name}, which Cluster API refuses.`, 'Keep one.', twin.place);
  const fewerCas = "Trust only the proxy's own CA";
  if (files.length > MAX_FILES)
    report(`There are ${files.length} files, and Cluster API takes ${MAX_FILES}.`, `${fewerCas}, not a whole store.`);
  for (const { value, place } of inline) {
    const message = `A file has more than ${MAX_CONTENT} characters, which Cluster API 1.10 and later refuse.`;
    if (value.length > MAX_CONTENT && place.object === object) report(message, 'Split it, or shorten the list.', place);
  }
  const bytes = files.reduce((sum, { content }) => sum + (content?.value.length ?? 0), 0);
  if (machineTemplate?.kind === 'VSphereMachineTemplate' && bytes > VSPHERE_BYTES && inline.length === files.length) {
    const message = `The files have ${bytes} bytes, and about ${VSPHERE_BYTES} fit into a vSphere machine's guestinfo.`;
    report(message, `${fewerCas}, and bake large files into the image.`);
  }
  const message =
    'An unclosed {{, {% or {# breaks the Jinja template that cloud-init makes of the whole configuration.';
  const fix = 'Avoid the sequence, or give the file with encoding: base64.';
  const broken = format === 'cloud-config' ? [...inline, ...commands].filter(breaksJinja) : [];
  return [
    ...problems,
    ...broken.map(({ place }): Problem => ({ severity: 'warning', isUnsafe: true, message, fix, place })),
  ];
}

export const bootstrapFiles: Rule<KubeadmTopology> = {
  id: 'bootstrap-files',
  summary:
    "A kubeadm configuration's files cannot reach the machine: a path twice, too many or too large, or a broken template.",
  remedy: "Keep each path once, and trust only the proxy's own CA.",
  check: (topology) =>
    topology.machines.filter(({ settings, trust }) => settings.size + trust.length > 0).flatMap(checkMachines),
};
