/** The commands and the lines of node files that are known to hold no secret. */
import { createHash } from 'node:crypto';
import { replacePlaceholders, words } from '../../core/values';
import { PLATFORMS } from '../../platforms';
import { isHarmlessValue, isHostOrRange, isPath, isPlainWord, isProse } from './values';

/** These take only the names of files, units, modules and packages. */
const PROGRAMS = new Set(
  words(`. [ [[ apt apt-get apt-mark cat chmod chown cp dnf exit hostname hostnamectl ln mkdir modprobe mv
  rehash_ca_certificates.sh rm service set setenforce sleep source swapoff sysctl systemctl tdnf test timedatectl touch true
  update-ca-certificates update-ca-trust yum`),
);

/** The SHA-256 of the script and the command with which the vSphere provider's template starts kube-vip. */
const STOCK = new Set([
  'e22b526e17aa6ed5d6a0ce760729750e80873dc1808b72aebefa18c39f51b05b',
  'd997c6f9c0bab3b8a2b67373d849774b85760e2f7797d3b6a5685e659eb2a3be',
]);

const isOwn = (text: string): boolean => PLATFORMS.some(({ ownTexts }) => ownTexts?.includes(text));

const PROXY_VARIABLE = /^(?:export +)?((?:https?|ftp|all|no)_proxy)=(["']?)([^\s"']*)\2$/i;

/** Each captures a name and its value. */
const SETTINGS = [
  /^(EnvironmentFile)=-?(\S+)$/,
  /^Acquire::https?::(Proxy) +"(.*)";$/i,
  /^(proxy|server|ca|config_path|sandbox_image|runtime_type|snapshotter|location|prefix) *= *"?([^\s"]*)"?$/,
  /^(capabilities|endpoint|imports|ca) *= *\[(.*)\]$/,
  /^([\w./-]+) *= *(true|false|infinity|-?\d{1,2})$/,
  /^((?:net|vm|fs|kernel|user)\.[\w.-]+) *= *(?=\d)[\d ]+()$/,
  /^(server|pool|nameserver|search|NTP)[ =]([^=]+)$/,
  /^\[(host|plugins)\.?(.*)\]$/,
];

function isProxyAssignment(text: string): boolean {
  const [, name, , value = ''] = PROXY_VARIABLE.exec(text) ?? [];
  return name !== undefined && isHarmlessValue(name, value);
}

function isSetting(line: string, path: string): boolean {
  if (/^\[(Unit|Service|Install|Manager|Time|main)\]$/.test(line) || isProxyAssignment(line)) return true;
  const assignments = /^(?:Default)?Environment=(.*)$/.exec(line)?.[1];
  if (assignments) return words(assignments).every((each) => isProxyAssignment(each.replace(/^(["'])(.*)\1$/, '$2')));
  if (/modules(-load\.d\/.*)?$/.test(path)) return /^[a-z][a-z\d_]*$/.test(line);
  if (path.endsWith('/login-revision')) return /^Revision [\w.-]+ for proxy [\da-f]{8}$/.test(line);
  if (path.endsWith('/nsswitch.conf')) return /^[a-z]+:(\s+([a-z][a-z46_]*|\[[!A-Z]+=[a-z]+\]))*$/.test(line);
  if (path.endsWith('hosts')) return isHostOrRange(words(line)[0] ?? '') && /^[a-z\d\s.:${}-]+$/.test(line);
  return SETTINGS.some((pattern) => {
    const [, name, value = ''] = pattern.exec(line) ?? [];
    return name !== undefined && isHarmlessValue(name, value.replace(/[",]+/g, ' '));
  });
}

/** A script of sed that swaps one path for another, takes swap out of a table, or undoubles a `%`. */
const SED = /^sed -i\S* '(s#(path: [\w./-]+#){2}|s\/%%\/%\/g|\/ ?swap ?\/ ?(d|s\/\^\/#\/))' (\S+)$/;

function isSimpleCommand(command: string): boolean {
  const bare = command.replace(/^((if|then|else|fi|sudo)( +|$))+/, '').replace(/ *(2?> *\/dev\/null|2>&1)/g, '');
  if (bare === '' || isProxyAssignment(bare) || isPath(SED.exec(bare)?.at(-1) ?? '')) return true;
  const [, , text, path = ''] = /^echo (["']?)(.*)\1 *>>? *(\S+)$/.exec(bare) ?? [];
  if (text !== undefined)
    return isPath(path) && (path === '/etc/hostname' ? isPlainWord(text.trim()) : isSetting(text.trim(), path));
  if (/^(mount -a|kubeadm config images pull|grep -q InitConfiguration [\w./]+)$/.test(bare)) return true;
  if (/^echo [^>|<]*$/.test(bare)) return isProse(bare);
  const [program = '', ...parameters] = words(bare.replace(/["']/g, ''));
  if (parameters.length === 0 && isPath(program)) return true;
  const isArgument = (word: string): boolean =>
    word.includes('=') ? isSetting(word, '') : /^(\]{1,2}|[a-z]+:[a-z]+)$/.test(word) || isPlainWord(word);
  return PROGRAMS.has(program.replace(/^(\/usr)?\/s?bin\//, '')) && parameters.every(isArgument);
}

/** Each line is blank, a comment in ordinary words, or one that `isKnown` takes. */
function everyLine(text: string, isKnown: (line: string) => boolean): boolean {
  // A shell runs what stands in $(...), so that is no placeholder here.
  if (text.includes('$(')) return false;
  return replacePlaceholders(text, '${x}')
    .split(/\r?\n/)
    .map((line) => line.trim())
    .every((line) => line === '' || (/^[#;]/.test(line) ? isProse(line.replace(/^[#;!]+/, '')) : isKnown(line)));
}

export function isHarmlessScript(text: string): boolean {
  if (isOwn(text) || STOCK.has(createHash('sha256').update(text.trim()).digest('hex'))) return true;
  return everyLine(text, (line) => line.split(/ *(?:&&|\|\||;) */).every(isSimpleCommand));
}

/** `path` is where the file goes, if that is known. */
export function isHarmlessFile(text: string, path: string): boolean {
  const isScript = text.startsWith('#!') || path.endsWith('.sh');
  return isOwn(text) || everyLine(text, (line) => isSetting(line, path)) || (isScript && isHarmlessScript(text));
}
