/** Units, drop-ins and env files. Those of one service are read together, as systemd does. */
import { posix } from 'node:path';
import { type Diagnostic, type Field, type Place, TEXT_FILE } from '../../../core/documents';
import { dialectOf, type EnvLine, isProxyVariable, parseDropIn, parseEnvFile } from '../../../core/environment';
import { compareText, hasPlaceholder, uniqueBy } from '../../../core/values';
import { type DetectedSetting, underRule } from '../../../model';
import { placeOfAssignment, validateDropIn } from '../../../model/reading';
import { type Group, settingsIn, syntaxError, withPlaceholders } from './group';
import { meaningOf, pairOfAssignment } from './pairs';

/** A file of a machine, or a piece that a script appends to one. */
export interface HostFile {
  readonly name: string;
  readonly text: Field;
  readonly isPiece?: boolean;
  /** The shell filled something in, so it cannot be edited. */
  readonly isDerived?: boolean;
  /** The shell fills in each variable before it writes the file. */
  readonly isExpanded?: boolean;
}

const OF_SERVICE = /(?:^|\/)([\w@.-]+)\.service(?:\.d\/[^/]+|\.env)?$|(?:^|\/)etc\/(?:default|sysconfig)\/([\w-]+)$/;

/** The service whose own file this is. */
export function serviceOf(name: string): string | undefined {
  const [, unit, defaults] = OF_SERVICE.exec(name.replaceAll('\\', '/')) ?? [];
  return (unit ?? defaults)?.replace(/^snap\./, '');
}

type Read = Pick<Group, 'pairs' | 'diagnostics' | 'commands'> & { environmentFiles?: readonly string[] };

function unexpanded(name: string, value: string, place: Place): Diagnostic | undefined {
  if (!isProxyVariable(name) || !/\$\{?(https?|no)_proxy/i.test(value)) return undefined;
  const message = `systemd does not expand variables in Environment= or in an environment file, so ${name} gets the variable's name as its value.`;
  const about = { data: { variable: name }, place, fix: 'Replace the variable with its value.' };
  return syntaxError('variable-in-environment-file', { ...about, message, severity: 'warning' });
}

function readDropIn({ name, text, isPiece, isExpanded }: HostFile): Read {
  // The manager's defaults have the syntax of a unit's variables. No offset moves.
  const unit = text.value.replace(/^\[Manager\]/m, '[Service]').replace(/^(\s*)Default(?=Environment)/gm, '$1       ');
  const dropIn = parseDropIn(unit, isPiece === true || name === '' ? '[Service]' : '');
  const pairs = dropIn.assignments.map((each) => pairOfAssignment(text, each));
  // A template's own marks may look like anything.
  const problems = validateDropIn(dropIn, text).filter(({ place: { at = 0 } }) => {
    const start = text.value.lastIndexOf('\n', at - (text.place.at ?? 0)) + 1;
    return !hasPlaceholder(withPlaceholders(text.value.slice(start).split('\n', 1)[0] ?? ''));
  });
  // Elsewhere than at its path on a machine, it may be a template for envsubst or clusterctl.
  const isFinal = !isExpanded && text.place.object.kind === TEXT_FILE && /(etc|lib)\/systemd\//.test(name);
  const literal = isFinal ? pairs.flatMap((pair) => unexpanded(pair.name, pair.value ?? '', pair.place) ?? []) : [];
  return { ...dropIn, pairs, diagnostics: [...underRule('drop-in-syntax', problems), ...literal.slice(0, 1)] };
}

type EnvReader = 'kustomize' | 'systemd' | 'other';

function validateEnvLine(line: EnvLine, place: Place, reader: EnvReader, isExpanded = false): Diagnostic | undefined {
  const { name, isExported, isSpaced, value, verbatim } = line;
  const about = {
    data: { variable: name },
    place,
    fix: 'Write the line as NAME=value, with no export, spaces, quotes or comment.',
  };
  if (reader === 'kustomize' && (isExported || isSpaced)) {
    const message = `Kustomize takes everything before the = as the key, so ${name} is not set.`;
    return syntaxError('kustomize-key-with-extra-text', { ...about, message });
  }
  if (reader === 'kustomize' && (value !== verbatim.trim() || /\s#/.test(verbatim))) {
    const message = `Kustomize keeps quotes and comments in the value of ${name}, so clients misread it.`;
    // A pair of quotes around nothing sets no proxy, and is usually replaced by an overlay.
    const severity = value === '' ? 'info' : meaningOf(name)?.purpose === 'list' ? 'warning' : 'error';
    return syntaxError('kustomize-value-with-extra-text', { ...about, message, severity });
  }
  if (reader === 'systemd' && isExported) {
    const message = `systemd's EnvironmentFile= does not support export, so the service does not get ${name}.`;
    return syntaxError('export-in-environment-file', { ...about, message, severity: 'warning' });
  }
  return reader === 'systemd' && !isExpanded ? unexpanded(name, value, place) : undefined;
}

function readEnvFile({ text, isExpanded }: HostFile, reader: EnvReader): Read {
  const lines = parseEnvFile(text.value);
  const pairs = lines.map((line) => pairOfAssignment(text, { ...line, value: line.value.replace(/\s+#.*/, '') }));
  const diagnostics = lines
    .filter(({ name }) => isProxyVariable(name))
    .flatMap((line) => validateEnvLine(line, placeOfAssignment(text, line), reader, isExpanded) ?? []);
  return { pairs, diagnostics: uniqueBy(diagnostics, ({ severity }) => severity) };
}

/** The files of one service, or the pieces of one file. `isGenerated`: Kustomize makes a ConfigMap of it. */
export function hostSettings(files: readonly HostFile[], isGenerated: boolean): DetectedSetting[] {
  const name = files[0]?.name ?? '';
  const own = serviceOf(name);
  const isUnit = (file: HostFile): boolean => dialectOf(file.name, file.text.value) === 'unit';
  // Units first, in the order of their names. What an environment file sets wins over them.
  const rank = (file: HostFile): string =>
    isUnit(file) ? `${file.name.endsWith('.service') ? 0 : 1}${posix.basename(file.name)}` : '2';
  // An init script sources the other files in /etc/default, and there an export is right.
  const isForSystemd = own !== undefined && /^(k3s|rke2|containerd|crio|docker|kubelet)/.test(own);
  const reader = isGenerated ? 'kustomize' : isForSystemd ? 'systemd' : 'other';
  const sorted = files.toSorted((a, b) => compareText(rank(a), rank(b)));
  const read = sorted.map((file): Read => {
    const found = isUnit(file) ? readDropIn(file) : readEnvFile(file, reader);
    if (!file.isDerived) return found;
    const pairs = found.pairs.map((pair) => ({ ...pair, derived: true }));
    return { ...found, pairs, diagnostics: found.diagnostics?.map((each) => ({ ...each, edits: undefined })) };
  });
  const environmentFiles = read.flatMap((each) => each.environmentFiles ?? []);
  const isService = own !== undefined || files.some(isUnit);
  // In Git a drop-in seldom lies at its path, but its name may still tell whose it is.
  const end = isService ? name.split(/[\\/]/).slice(-2).join('/').replaceAll('_', '-') : '';
  const service = own ?? /\b(containerd|crio|docker|kubelet|(?:k3s|rke2)(?:-server|-agent)?)\b/.exec(end)?.[1];
  const isLogin = /(^|\/)etc\/environment$/.test(name);
  return settingsIn({
    id: service ?? posix.basename(name),
    label: service ?? (posix.basename(name) || 'the file'),
    audience: isGenerated ? 'pods' : isService ? 'service' : isLogin ? 'shell' : 'unknown',
    service,
    file: name,
    pairs: read.flatMap(({ pairs }) => pairs),
    diagnostics: read.flatMap(({ diagnostics = [] }) => diagnostics),
    commands: read.flatMap(({ commands = [] }) => commands),
    isPartial: files.every(isUnit) && environmentFiles.some((path) => /proxy|environment$/i.test(path)),
    isEnvironment: true,
  });
}
