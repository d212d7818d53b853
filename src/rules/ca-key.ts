import { parsePem } from '../core/certificates';
import { dataKeys, dataOf, formatRef, type Problem, refOf } from '../core/documents';
import { quote, series, valueAt } from '../core/values';
import { INJECT_LABEL, type Rule, type Topology, type Trust } from '../model';
import { isWithin } from '../platforms/workload/mounts';
import { CA_FILE_VARIABLES, type Container, isWorkload } from '../platforms/workload/read';

function missingKey({ holder, key = '', pem }: Trust, topology: Topology): Problem[] {
  if (!holder || pem || valueAt(holder, ['metadata', 'labels', INJECT_LABEL])) return [];
  const keys = dataKeys(holder);
  const [only] = keys;
  const holdsCa =
    only !== undefined && keys.length === 1 && parsePem(dataOf(holder, only)?.value ?? '').certificates.length > 0;
  const place = { object: holder, path: holdsCa && valueAt(holder, ['data', only]) ? ['data', only] : ['data'] };
  // Only OpenShift's key is fixed. Elsewhere the reference may be what is wrong.
  const fixedKey = holder.kind === 'ConfigMap' && topology.role === 'cluster';
  return [
    {
      severity: 'error',
      message: `${formatRef(refOf(holder))} has nothing under the key ${quote(key)}${keys.length > 0 ? `, only ${series(keys.slice(0, 5).map(quote))}` : ''}, so the CA is never trusted.`,
      fix: `Put the certificates under ${key}.`,
      place,
      edits: fixedKey && place.path.length === 2 ? [{ kind: 'rename-key', place, key }] : undefined,
    },
  ];
}

function missingFile({ environment, mounts }: Container): Problem[] {
  return CA_FILE_VARIABLES.flatMap((name): Problem[] => {
    const { value = '', place } = environment.variables.get(name) ?? {};
    const mount = mounts.filter(({ path }) => isWithin(value, path)).sort((a, b) => b.path.length - a.path.length)[0];
    if (!place || !mount || mount.files.size === 0 || mount.files.has(value) || value === mount.path) return [];
    const there = series([...mount.files.keys()].slice(0, 5));
    return [
      {
        severity: 'error',
        message: `${name} names ${value}, but the mount there has only ${there}, so the CA is never trusted.`,
        fix: 'Name a file that is there.',
        place,
      },
    ];
  });
}

export const caKey: Rule = {
  id: 'ca-key',
  summary: "A CA's ConfigMap or Secret is in the input, but has nothing under the key that is read.",
  remedy: 'Use the key that the finding names. OpenShift reads only ca-bundle.crt.',
  check: (topology) => [
    ...topology.trust.flatMap((trust) => missingKey(trust, topology)),
    ...(isWorkload(topology) ? topology.containers.flatMap(missingFile) : []),
  ],
};
