import type { Field, Problem } from '../../../core/documents';
import { groupBy, valueAt } from '../../../core/values';
import type { Rule } from '../../../model';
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
  const error = (message: string, fix: string, place = { object, path: [...path, 'files'] }): Problem => ({
    severity: 'error',
    message,
    fix,
    place,
  });
  const inline = files
    .filter(({ place }) => valueAt(object, [...place.path, 'encoding']) === undefined)
    .flatMap(({ content }) => content ?? []);
  const bytes = files.reduce((sum, { content }) => sum + (content?.value.length ?? 0), 0);
  const isJinja = format === 'cloud-config';
  const tooLarge =
    machineTemplate?.kind === 'VSphereMachineTemplate' && bytes > VSPHERE_BYTES && inline.length === files.length;
  return [
    ...[...groupBy(files, (file) => file.path)].flatMap(([name, [, twin]]) =>
      twin
        ? { ...error(`Two files have the path ${name}, which Cluster API refuses.`, 'Keep one.'), place: twin.place }
        : [],
    ),
    ...(files.length > MAX_FILES
      ? [
          error(
            `There are ${files.length} files, and Cluster API takes ${MAX_FILES}.`,
            "Trust only the proxy's own CA, not a whole store.",
          ),
        ]
      : []),
    ...inline
      .filter(({ value, place }) => value.length > MAX_CONTENT && place.object === object)
      .map(({ place }): Problem => ({
        ...error(
          `A file has more than ${MAX_CONTENT} characters, which Cluster API 1.10 and later refuse.`,
          'Split it, or shorten the list.',
        ),
        place,
      })),
    ...(tooLarge
      ? [
          error(
            `The files have ${bytes} bytes, and about ${VSPHERE_BYTES} fit into a vSphere machine's guestinfo.`,
            "Trust only the proxy's own CA, and bake large files into the image.",
          ),
        ]
      : []),
    ...(isJinja ? [...inline, ...commands] : []).filter(breaksJinja).map(({ place }): Problem => ({
      severity: 'warning',
      message: 'An unclosed {{, {% or {# breaks the Jinja template that cloud-init makes of the whole configuration.',
      fix: 'Avoid the sequence, or give the file with encoding: base64.',
      place,
    })),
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
