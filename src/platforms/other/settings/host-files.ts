/** Units, drop-ins and env files. Those of one service are read together, as systemd does. */
import { posix } from 'node:path';
import type { Diagnostic, Field, Place, Severity } from '../../../core/documents';
import { dialectOf, type EnvLine, isProxyVariable, parseDropIn, parseEnvFile } from '../../../core/environment';
import { compareText, type Message, hasPlaceholder, uniqueBy } from '../../../core/values';
import { type DetectedSetting, underRule } from '../../../model';
import { dropInFaults, placeOfAssignment } from '../../../model/reading';
import { type Group, settingsIn } from './group';
import { meaningOf, withPlaceholders } from './names';
import { type Pair, pairOfAssignment } from './pairs';
import type { HostFile } from './scripts';

const OF_SERVICE = /(?:^|\/)([\w@.-]+)\.service(?:\.d\/[^/]+|\.env)?$|(?:^|\/)etc\/(?:default|sysconfig)\/([\w-]+)$/;

/** The service whose own file this is. */
export function serviceOf(name: string): string | undefined {
  const [, unit, defaults] = OF_SERVICE.exec(name.replaceAll('\\', '/')) ?? [];
  return (unit ?? defaults)?.replace(/^snap\./, '');
}

/** The manager's defaults have the syntax of a unit's variables. No offset moves. */
function asUnit(text: string): string {
  return text.replace(/^\[Manager\]/m, '[Service]').replace(/^(\s*)Default(?=Environment)/gm, '$1       ');
}

interface Read {
  readonly pairs: readonly Pair[];
  readonly diagnostics: readonly Diagnostic[];
  readonly commands?: readonly string[];
  readonly environmentFiles?: readonly string[];
}

function readDropIn({ name, text, isPiece }: HostFile): Read {
  const dropIn = parseDropIn(asUnit(text.value), isPiece === true || name === '' ? '[Service]' : '');
  const pairs = dropIn.assignments.map((each) => pairOfAssignment(text, each));
  // A template's own marks may look like anything.
  const faults = dropInFaults(dropIn, text).filter(
    ({ place }) => !hasPlaceholder(withPlaceholders(lineAround(text, place))),
  );
  return { ...dropIn, pairs, diagnostics: underRule('drop-in-syntax', faults) };
}

function lineAround({ value, place }: Field, { at = 0 }: Place): string {
  const offset = at - (place.at ?? 0);
  return value.slice(value.lastIndexOf('\n', offset) + 1).split('\n', 1)[0] ?? '';
}

type EnvReader = 'kustomize' | 'systemd' | 'other';

function envFault(
  { name, isExported, isSpaced, value, verbatim }: EnvLine,
  reader: EnvReader,
): (Message & { severity: Severity }) | undefined {
  const fix = 'Write it as NAME=value, and nothing more.';
  if (reader === 'kustomize' && (isExported || isSpaced))
    return {
      id: 'kustomize-key-with-extra-text',
      severity: 'error',
      message: `Kustomize takes all that stands before the = for the key, so ${name} is not set.`,
      fix,
    };
  if (reader === 'kustomize' && (value !== verbatim.trim() || /\s#/.test(verbatim)))
    return {
      id: 'kustomize-value-with-extra-text',
      severity: meaningOf(name)?.purpose === 'list' ? 'warning' : 'error',
      message: `Kustomize keeps quotes and comments in the value of ${name}.`,
      fix,
    };
  if (reader !== 'systemd') return undefined;
  if (isExported)
    return {
      id: 'export-in-environment-file',
      severity: 'warning',
      message: `systemd's EnvironmentFile= knows no export, so the service does not get ${name}.`,
      fix,
    };
  const message = `systemd fills in no variable in an environment file, so ${name} holds the name of one.`;
  return /\$\{?(https?|no)_proxy/i.test(value)
    ? { id: 'variable-in-environment-file', severity: 'warning', message, fix: 'Write the value out.' }
    : undefined;
}

function readEnvFile({ text }: HostFile, reader: EnvReader): Read {
  const lines = parseEnvFile(text.value);
  const pairs = lines.map((line) => pairOfAssignment(text, { ...line, value: line.value.replace(/\s+#.*/, '') }));
  const diagnostics = lines.flatMap((line): Diagnostic[] => {
    const fault = isProxyVariable(line.name) && envFault(line, reader);
    return fault
      ? [{ ...fault, data: { variable: line.name }, rule: 'file-syntax', place: placeOfAssignment(text, line) }]
      : [];
  });
  return { pairs, diagnostics: uniqueBy(diagnostics, ({ severity }) => severity) };
}

/** In Git a drop-in seldom lies at its path, but its name may still tell whose it is. */
function guessedService(name: string): string | undefined {
  return /\b(containerd|crio|docker|kubelet|(?:k3s|rke2)(?:-server|-agent)?)\b/.exec(
    name.split(/[\\/]/).slice(-2).join('/').replaceAll('_', '-'),
  )?.[1];
}

function isUnit({ name, text }: HostFile): boolean {
  return dialectOf(name, text.value) === 'unit';
}

/** The files of one service, or the pieces of one file. `isGenerated`: Kustomize makes a ConfigMap of it. */
export function hostSettings(files: readonly HostFile[], isGenerated: boolean): DetectedSetting[] {
  const name = files[0]?.name ?? '';
  const own = serviceOf(name);
  // Units first, in the order of their names. What an environment file sets wins over them.
  const rank = (file: HostFile): string =>
    isUnit(file) ? `${file.name.endsWith('.service') ? 0 : 1}${posix.basename(file.name)}` : '2';
  // An init script sources the other files in /etc/default, and there an export is right.
  const isForSystemd = own !== undefined && /^(k3s|rke2|containerd|crio|docker|kubelet)/.test(own);
  const reader = isGenerated ? 'kustomize' : isForSystemd ? 'systemd' : 'other';
  const read = files
    .toSorted((a, b) => compareText(rank(a), rank(b)))
    .map((file): Read => {
      const { pairs, diagnostics, ...rest } = isUnit(file) ? readDropIn(file) : readEnvFile(file, reader);
      return {
        ...rest,
        pairs: pairs.map((pair) => (file.isDerived ? { ...pair, derived: true } : pair)),
        diagnostics: diagnostics.map((slip) => (file.isDerived ? { ...slip, edits: undefined } : slip)),
      };
    });
  const isService = own !== undefined || files.some(isUnit);
  const service = own ?? (isService ? guessedService(name) : undefined);
  const isLogin = /(^|\/)etc\/environment$/.test(name);
  const group: Group = {
    id: service ?? posix.basename(name),
    label: service ?? (posix.basename(name) || 'the file'),
    audience: isGenerated ? 'pods' : isService ? 'service' : isLogin ? 'shell' : 'unknown',
    service,
    file: name,
    pairs: read.flatMap(({ pairs }) => pairs),
    diagnostics: read.flatMap(({ diagnostics }) => diagnostics),
    commands: read.flatMap(({ commands = [] }) => commands),
    isPartial:
      files.every(isUnit) &&
      read.some(({ environmentFiles = [] }) => environmentFiles.some((path) => /proxy|environment$/i.test(path))),
  };
  return settingsIn(group, true);
}
