import type { Rule } from '../../../../model';
import { validateUnitFile } from '../../../../model/reading';
import type { KubeadmTopology } from '../read';

export const dropInSyntax: Rule<KubeadmTopology> = {
  id: 'drop-in-syntax',
  summary:
    'systemd drops a proxy variable: a single %, a space outside quotes, a quote that is open or typographic, a stray backslash, no [Service] line, or a name without .conf.',
  remedy: 'Write Environment="NAME=value" under [Service], with %% for each %.',
  check: (topology) =>
    topology.machines.flatMap(({ units }) => units.flatMap(({ files }) => files.flatMap(validateUnitFile))),
};
