import { join } from 'node:path';
import { formatRef, kindOf } from '../core/documents';
import { count, groupBy, InputError, printable, quote, series, shellQuoted, unique } from '../core/values';
import type { Change } from '../diff';
import { holdingSignals } from '../files/atomic';
import { type InputOptions, readInput } from '../files/input';
import { reportUnreadable } from '../fleet/load';
import { PRIVATE_FOLDER } from '../fleet/marks';
import { EXIT, note } from '../terminal';
import { importClusters, type Imported, writeImported } from '.';

const MAX_SHOWN = 10;

function section(title: string, lines: readonly string[], limit = MAX_SHOWN): string[] {
  const shown = lines.length > limit ? [...lines.slice(0, limit), `and ${lines.length - limit} more`] : lines;
  return lines.length === 0 ? [] : ['', title, ...shown.map((line) => `  ${printable(line)}`)];
}

function describeChange({ object, impact, entries, certificates }: Change): string {
  const added = [...entries.added, ...certificates.added.map(({ name }) => `the certificate ${quote(name)}`)];
  return `${formatRef(object)}: ${impact}${added.length > 0 ? `, to add ${series(added)}` : ''}`;
}

function reportOf(
  { clusters, missing, secrets: { variables, privateTexts }, leftOut }: Imported,
  out: string,
): string[] {
  const fleet = join(out, 'fleet.yaml');
  const changes = clusters.flatMap(({ change }) => change ?? []).map(describeChange);
  const errors = clusters.flatMap(({ ref, errors: own }) =>
    unique(own.map(({ rule, message }) => `${formatRef(ref)} [${rule}]: ${message}`)),
  );
  const warnings = clusters.flatMap(({ ref, acknowledged = [] }) =>
    acknowledged.length > 0 ? `${formatRef(ref)}: ${series(acknowledged)}` : [],
  );
  const kinds = [...groupBy(leftOut, kindOf)].map(([kind, { length }]) => `${length} ${kind}`);
  return [
    `Wrote ${count(clusters.length, 'cluster')} to ${fleet}.${changes.length + errors.length === 0 ? ' synth rolls none of them.' : ''}`,
    // Each is named, however many they are: each is a rollout, or a warning that is no longer shown.
    ...section(
      'synth would mend these, and so roll their nodes. pinnedNoProxy keeps a list as it is:',
      changes,
      Infinity,
    ),
    ...section(
      'These have a warning that import has acknowledged, so that nothing rolls. Delete its line under acknowledge to have synth fix it:',
      warnings,
      Infinity,
    ),
    ...section('synth refuses these until they are mended or acknowledged:', errors),
    ...section(
      'These have proxy: false, so synth changes nothing of their proxy:',
      clusters.flatMap(({ ref, unmanaged }) => (unmanaged ? `${formatRef(ref)}: ${unmanaged}.` : [])),
    ),
    ...[...groupBy(missing, ({ command }) => command)].flatMap(([command, own]) =>
      section(
        `The input lacks these. Import again, with the output of: ${command}`,
        own.map(({ what }) => what),
      ),
    ),
    ...section(
      "The proxy's login is left to these environment variables. Any other value than today's rolls the nodes:",
      [...variables].map(([name, what]) => `${name}: ${what}`),
    ),
    ...(variables.size > 0
      ? [
          '',
          "synth would write that login into its output, so it stops until you choose. Change credentials to { placeholder } and run diff, or add acknowledge: { 'exposed-credentials': 'the reason' } to the cluster.",
        ]
      : []),
    // Each is named, as each is a file that a fresh clone lacks.
    ...section(
      `These are not known to be free of secrets, so they are in ${join(out, PRIVATE_FOLDER)}, which Git ignores. synth needs that folder, so keep it as you would a secret:`,
      privateTexts.map(({ file, from }) => `${file}: ${from}`),
      Infinity,
    ),
    ...(kinds.length > 0
      ? ['', `Left out, as they are Secrets or no cluster names them: ${series(kinds)}. Keep them from being pruned.`]
      : []),
    '',
    `Next: cdk8s-noproxy synth ${/^[\w./-]+$/.test(fleet) ? fleet : shellQuoted(fleet)} --out dist`,
    'Then compare your input with dist, using cdk8s-noproxy diff, before you apply it.',
  ];
}

export async function run(paths: string[], { out, exclude }: InputOptions & { out: string }): Promise<number> {
  const input = readInput(paths, { exclude, keepsManifests: true });
  reportUnreadable(input);
  if (input.unreadable.length > 0) throw new InputError('Nothing was written, as some input could not be read.');
  const imported = await importClusters(input);
  await holdingSignals(() => writeImported(out, imported.files));
  note(reportOf(imported, out).join('\n'));
  return EXIT.clean;
}
