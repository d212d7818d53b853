import { dirname, resolve } from 'node:path';
import { count, InputError, series } from '../core/values';
import { holdingSignals } from '../files/atomic';
import { isSynthOutput, writeFiles } from '../files/output-folder';
import { EXIT, note, withProgress } from '../terminal';
import { generateFleet } from './generate';
import { showFleetDiagnostics } from './loaded';
import { filesOf } from './output';
import { type FleetFile, parseFleet, readFleetDocument } from './read';

/** Output that serves as a cluster's manifests would be replaced by what is made of it. */
function refuseOwnInput({ clusters }: FleetFile, out: string): void {
  const sources = clusters.flatMap(({ manifests }) => [...manifests.values()].map(({ document }) => document.source));
  const own = sources.find(({ name, text }) => dirname(resolve(name)) === resolve(out) && isSynthOutput(name, text));
  if (own)
    throw new InputError(
      `${own.name} is both a cluster's manifests and the output, so nothing was written. Use another --out.`,
    );
}

export async function run(path: string, { out, prune = false }: { out: string; prune?: boolean }): Promise<number> {
  const fleet = parseFleet(readFleetDocument(path));
  const generated = await withProgress('Synthesizing', (show) => generateFleet(fleet, {}, show));
  const errors = showFleetDiagnostics(fleet, generated.diagnostics, 'warning');
  if (errors.length > 0) {
    note(`${path} has ${count(errors.length, 'problem')}, so nothing was written.`);
    return errors.some(({ rule }) => rule === 'invalid-prop') ? EXIT.unusable : EXIT.finding;
  }
  refuseOwnInput(fleet, out);
  const files = filesOf(generated);
  const { changed, stale, ignored } = await holdingSignals(() =>
    writeFiles(out, files, prune, { command: 'synth', flag: '--out', fleet: path }),
  );
  if (ignored.length > 0)
    note(
      `warning: .gitignore now lists ${series(ignored)}, because of a password or other content that import kept out of Git. [private-content]\n  Fix: Apply the output without committing it. If it is harmless or gets encrypted, add acknowledge: { 'private-content': 'the reason' } to the cluster.`,
    );
  for (const file of prune ? stale : []) note(`Removed ${file}. Its objects are still in the cluster.`);
  for (const file of prune ? [] : stale) note(`${file} is no longer in the fleet. --prune removes it.`);
  const written = `${count(changed, 'file')} written, ${files.size - changed} unchanged`;
  note(`${count(fleet.clusters.length, 'cluster')} in ${out}: ${written}.`);
  return EXIT.clean;
}
