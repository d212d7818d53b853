import { join } from 'node:path';
import { formatRef, kindOf } from '../core/documents';
import { count, groupBy, InputError, printable, quote, series, shellQuoted, unique } from '../core/values';
import type { Change } from '../diff';
import { holdingSignals } from '../files/atomic';
import { type InputOptions, readInput } from '../files/input';
import { noteUnread, reportUnreadable } from '../fleet/load';
import { PRIVATE_FOLDER } from '../fleet/marks';
import { EXIT, note } from '../terminal';
import { importClusters, type Imported, writeImported } from '.';

const MAX_SHOWN = 10;

const ROLLING =
  'synth would fix these clusters, which rolls their nodes. To keep a noProxy unchanged, set pinnedNoProxy:';
const ACKNOWLEDGED =
  'import acknowledged these warnings, so that no nodes roll. Delete a line under acknowledge to let synth fix it:';
const LEFT_TO_VARIABLES =
  "synth reads the proxy's login from these environment variables. A value that differs from today's rolls the nodes:";
const LOGIN_ADVICE =
  "synth would write that login into its output, so it stops until you choose. Change credentials to { placeholder } and run diff, or add acknowledge: { 'exposed-credentials': 'the reason' } to the cluster.";

function section(title: string, lines: readonly string[], most = MAX_SHOWN): string[] {
  const shown = lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
  return lines.length === 0 ? [] : ['', title, ...shown.map((line) => `  ${printable(line)}`)];
}

function describeChange({ object, impact, entries, certificates }: Change): string {
  const added = [...entries.added, ...certificates.added.map(({ name }) => `the certificate ${quote(name)}`)];
  return `${formatRef(object)}: ${impact}${added.length > 0 ? `, to add ${series(added)}` : ''}`;
}

function reportOf({ clusters, missing, secrets, leftOut }: Imported, out: string): string[] {
  const fleet = join(out, 'fleet.yaml');
  const changes = clusters.flatMap(({ change }) => change ?? []).map(describeChange);
  const errors = clusters.flatMap(({ ref, errors: own }) =>
    unique(own.map(({ rule, message }) => `${formatRef(ref)} [${rule}]: ${message}`)),
  );
  const warnings = clusters.flatMap(({ ref, acknowledged = [] }) =>
    acknowledged.length > 0 ? `${formatRef(ref)}: ${series(acknowledged)}` : [],
  );
  const unmanaged = clusters.flatMap((each) => (each.unmanaged ? `${formatRef(each.ref)}: ${each.unmanaged}.` : []));
  const variables = [...secrets.variables].map(([name, what]) => `${name}: ${what}`);
  const kinds = [...groupBy(leftOut, kindOf)].map(([kind, { length }]) => `${length} ${kind}`);
  const lacking = [...groupBy(missing, ({ command }) => command)].flatMap(([command, own]) => {
    const parts = own.map(({ what }) => what);
    return section(`The input lacks these. Import again, with the output of: ${command}`, parts);
  });
  const moved = `These values may hold secrets, so they were moved to ${join(out, PRIVATE_FOLDER)}, which Git ignores. synth needs that folder, so store it like a secret:`;
  const files = secrets.privateTexts.map(({ file, from }) => `${file}: ${from}`);
  const dropped = `Left out, as they are Secrets or no cluster refers to them: ${series(kinds)}. Make sure that your GitOps tool does not prune them.`;
  return [
    `Wrote ${count(clusters.length, 'cluster')} to ${fleet}.${changes.length + errors.length === 0 ? ' synth rolls none of them.' : ''}`,
    // Each is named, however many they are: each is a rollout, or a warning that is no longer shown.
    ...section(ROLLING, changes, Infinity),
    ...section(ACKNOWLEDGED, warnings, Infinity),
    ...section('synth stops until these errors are fixed or acknowledged:', errors),
    ...section('These have proxy: false, so synth leaves their proxy settings unchanged:', unmanaged),
    ...lacking,
    ...section(LEFT_TO_VARIABLES, variables),
    ...(variables.length > 0 ? ['', LOGIN_ADVICE] : []),
    // Each is named, as each is a file that a fresh clone lacks.
    ...section(moved, files, Infinity),
    ...(kinds.length > 0 ? ['', dropped] : []),
    '',
    `Next: cdk8s-noproxy synth ${/^[\w./-]+$/.test(fleet) ? fleet : shellQuoted(fleet)} --out dist`,
    'Then compare your input with dist, using cdk8s-noproxy diff, before you apply it.',
  ];
}

export async function run(paths: string[], { out, exclude }: InputOptions & { out: string }): Promise<number> {
  const input = readInput(paths, { exclude, keepsManifests: true });
  reportUnreadable(input);
  noteUnread(input);
  if (input.unreadable.length > 0) throw new InputError('Nothing was written, as some input could not be read.');
  const imported = await importClusters(input);
  await holdingSignals(() => writeImported(out, imported.files));
  note(reportOf(imported, out).join('\n'));
  return EXIT.clean;
}
