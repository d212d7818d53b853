/** What a machine downloads while it boots, and the proxy variables that its commands export for that or for kubeadm. */
import { posix } from 'node:path';
import { type Field, fieldsAt, type Place } from '../../../core/documents';
import { ASSIGNMENT, isProxyVariable, parseShell } from '../../../core/environment';
import { LOADER_FILE, PROXY_NAMES, UNSET_PROXY } from '../../../core/environment/loader';
import { authorityIn, host, isPrivate, localityOf, parseIp } from '../../../core/network';
import { stringsIn, unique } from '../../../core/values';
import { coverageBy } from '../../../model/clients';
import { type NodeFile, placeOfAssignment, type Variable } from '../../../model/reading';
import type { Bootstrap } from './bootstrap';

export interface Download {
  /** The list of commands in whose shell it runs. Without one, no command can give it the proxy. */
  readonly list?: string;
  /** The program that makes it. */
  readonly by: string;
  /** Empty if the manifests do not show them, as with a package manager. */
  readonly urls: readonly string[];
  readonly place: Place;
  /** The user or an earlier run has given it a proxy. */
  readonly hasProxy?: boolean;
}

/** sudo drops the variables, and logs those that its command line names. It also has a PATH of its own. */
export const SUDOERS = `Defaults:root env_keep += "${PROXY_NAMES}"
Defaults!/usr/bin/kubeadm,/usr/local/bin/kubeadm,/opt/bin/kubeadm env_keep -= "${PROXY_NAMES}"
`;

/** Holds a kubeadm that runs the real one without the proxy. Unlike a function of the shell, it serves scripts too. */
export const DIRECT_FOLDER = '/etc/cdk8s-noproxy/direct';
export const DIRECT_FIRST = `export PATH="${DIRECT_FOLDER}:$PATH"`;
export const DIRECT = `#!/bin/sh
${UNSET_PROXY}
PATH=$(echo "$PATH" | sed "s|${DIRECT_FOLDER}:||g")
exec kubeadm "$@"
`;

const URLS = /\bhttps?:\/\/[^\s"'`<>|;)]+/g;
const BARE_ADDRESS = /(?<=\s["']?)(localhost|\d+(\.\d+){3})(?=[:/\s"']|$)/g;
/** These only name a program. */
const MENTIONS = /^\s*((if|then|else|sudo|!)\s+)*(#|(echo|printf|command -v|which|type|grep|sed|rm|chmod|test)\s)/;
const PACKAGE_MANAGERS = 'apt|apt-get|aptitude|dnf|microdnf|tdnf|yum|zypper|apk|pip3?|npm|gem|transactional-update';
const invocation = (programs: string, rest: string): RegExp =>
  new RegExp(`(?:^|[\\s"'=]|bin/)(${programs})\\s(?:.{0,300}\\s)?(?:${rest})`);
const INSTALL_VERBS = String.raw`(\w*install|in|update|up|[\w-]*upgrade|add|ref(resh)?|makecache|download)\b`;
/** These commands do not show their hosts. */
const INSTALLS = [
  invocation(PACKAGE_MANAGERS, INSTALL_VERBS),
  invocation('ctr|nerdctl|podman|skopeo|helm|oras', String.raw`(pull|copy|install|upgrade|update)\b`),
  invocation('add-apt-repository|subscription-manager|aws|az|gcloud|gsutil', String.raw`\S`),
];
const FETCHES = [
  invocation('curl|wget', String.raw`\S*[/$.:]|localhost`),
  invocation('git', String.raw`(clone|fetch|pull)\b`),
  invocation(`${PACKAGE_MANAGERS}|rpm|kubectl|helm|apt-key|gpg|yum-config-manager`, String.raw`\S*https?://`),
];
const EXPORTS = /\bexport\s.{0,2000}https?_proxy\b/i;

/** The URLs in a text. A host that the machine fills in with its own name or address is itself. */
function urlsIn(text: string): string[] {
  return text.replace(/(?<=:\/\/)(\{\{[^{}]*\}\}|\$\(hostname[^()]*\))/g, 'localhost').match(URLS) ?? [];
}

/** Each simple command of a script that downloads. Every branch counts as run. */
function downloadsIn(script: string): (Pick<Download, 'by' | 'urls'> & { readonly line: string })[] {
  const joined = script.replace(/\\\r?\n/g, ' ').replace(/:\/\/\$\(hostname[^()]*\)/g, '://localhost');
  const commands = joined.split('\n').flatMap((line) => (/^\s*#/.test(line) ? [] : line.split(/[;|(`]|&&/)));
  return commands.flatMap((line) => {
    const programOf = (patterns: RegExp[]): string | undefined =>
      patterns.map((each) => each.exec(line)?.[1]).find(Boolean);
    const installer = programOf(INSTALLS);
    const by = installer ?? programOf(FETCHES);
    if (!by || MENTIONS.test(line)) return [];
    const urls = urlsIn(line.replace(/\s(-x|--proxy)[ =]\S+/, ''));
    return { by, line, urls: installer ? [] : urls.length > 0 ? urls : (line.match(BARE_ADDRESS) ?? []) };
  });
}

/** A command, and the scripts among the files that it runs: by their path, their name or their folder, and in turn. */
function withScripts(command: string, files: readonly NodeFile[]): string[] {
  const scripts = files.filter(({ path, content }) => /\.(ba)?sh$/.test(path) || content?.value.startsWith('#!'));
  const texts = new Set([command]);
  for (const text of texts) {
    const named = new Set(text.split(/[\s"';|&()<>]+/).map((word) => word.replace(/^\.\/|\/(\*[^/]*)?$/g, '')));
    const isRun = ({ path }: NodeFile): boolean =>
      named.has(path) ||
      named.has(posix.basename(path)) ||
      (named.has(posix.dirname(path)) && /\b(for|find|run-parts)\s/.test(text));
    for (const { content } of scripts.filter(isRun)) if (content?.value !== DIRECT) texts.add(content?.value ?? '');
  }
  return [...texts];
}

/** A list of commands as one text, with the scripts that they run. */
export function scriptOf({ object, path, files }: Bootstrap, list: string): string {
  const texts = fieldsAt(object, [...path, list]).flatMap(({ value }) => withScripts(value, files));
  return texts.join('\n').replace(/^[ \t]*#.*/gm, '');
}

/** Of the user's own calls of kubeadm that make pods: whether another kubeadm may stand before it on the PATH, and whether one passes that by. */
export function kubeadmCalls(script: string): { canBeWrapped: boolean; escapes: boolean } {
  const calls = script.match(/(sudo )?\S{0,99}\bkubeadm ([^\n;&|]{0,300} )?(init|join|upgrade)\b/g) ?? [];
  // A script that looks for kubeadm would take ours for the real one.
  const canBeWrapped = calls.length > 0 && !/\b(command -v|which|type|hash)( -\w+)? kubeadm\b/.test(script);
  const setsPath = /\bPATH=(?!"?\$\{?PATH)/.test(script.replace(DIRECT_FIRST, ''));
  const escapes = (call: string): boolean => !canBeWrapped || setsPath || /^\S*\/kubeadm/.test(call);
  return { canBeWrapped, escapes: calls.some((call) => !call.startsWith('sudo ') && escapes(call)) };
}

/** Whether the shell has a proxy after some commands: from our loader, or from the user's own export. */
function exportsProxy(commands: readonly Field[], files: readonly NodeFile[]): boolean {
  const last = commands.findLast(({ value }) => value.includes(LOADER_FILE) || /^[^(]*\bunset\s.*_proxy/i.test(value));
  const names = [...exportedVariables({ commands, files }).keys()];
  return last?.value.includes(LOADER_FILE) === true || names.some((name) => /^http/i.test(name));
}

/** `earlier` are the commands that ran before the list in the same shell. */
function downloadsOfList({ object, path, files }: Bootstrap, list: string, earlier: readonly Field[] = []): Download[] {
  const withProxy = files.filter(({ content }) => /^[^#\n]*proxy[ =]/im.test(content?.value ?? ''));
  const hasOwnFile = (by: string): boolean => withProxy.some((file) => file.path.includes(by.replace('-get', '')));
  return fieldsAt(object, [...path, list]).flatMap(({ value, place }, index, commands) => {
    const text = withScripts(value, files).join('\n');
    const found = downloadsIn(text);
    if (found.length === 0) return [];
    const isExported =
      EXPORTS.test(text) ||
      text.includes(LOADER_FILE) ||
      [index, index + 1].some((end) => exportsProxy([...earlier, ...commands.slice(0, end)], files));
    return found.map(({ by, urls, line }) => {
      const hasOwn = /https?_proxy=|\s(-x|--proxy)[ =]|proxy=http/i.test(line) || hasOwnFile(by);
      return { list, by, urls, place, hasProxy: isExported || hasOwn };
    });
  });
}

/** Ignition fetches its files before the system starts, and neither a unit nor cloud-init's own step has the commands' shell. */
function downloadsBeyondCommands({ extraConfig, files, embeddedFiles }: Bootstrap): Download[] {
  const all = [...files, ...embeddedFiles];
  const ofUnits = all.flatMap(({ path, content, place }) => {
    const unit = /\/([^/]+\.service)(\.d\/[^/]+)?$/.exec(path)?.[1];
    if (!unit || !content) return [];
    const own = all.filter((file) => file.path.includes(`/${unit}`));
    if (own.some((file) => /_proxy=|EnvironmentFile=.*proxy/i.test(file.content?.value ?? ''))) return [];
    const commands = content.value.replace(/\\\r?\n/g, ' ').match(/^\s*ExecStart\w*=.*/gm) ?? [];
    const text = commands.flatMap((command) => withScripts(command.replace(/=[-+@!]*/, ' '), all)).join('\n');
    return downloadsIn(text).map(({ urls }) => ({ by: unit, urls, place }));
  });
  if (!extraConfig) return ofUnits;
  const strings = stringsIn(extraConfig.parsed).map(([path, text]) => ({ path: path.join('.'), text }));
  const { place } = extraConfig;
  // From its version 3.1, Ignition takes a proxy of its own.
  const hasProxy = strings.some(({ path }) => /^(ignition\.proxy\.|apt\.(https?_)?proxy$)/.test(path));
  const remote = strings.filter(({ path, text }) => /\.(remote\.url|source)$/.test(path) && /^https?:/.test(text));
  const packages = strings.some(({ path }) => path.startsWith('packages.')) ? [{ by: 'cloud-init', urls: [] }] : [];
  const own = [...remote.map(({ text }) => ({ by: 'Ignition', urls: [text] })), ...packages];
  return [...ofUnits, ...own.map((each) => ({ ...each, place, hasProxy }))];
}

export function readDownloads(bootstrap: Bootstrap): Download[] {
  const { object, path, provider, commands, files, installerUrls: urls } = bootstrap;
  const installer = { list: provider.before, by: `${provider.name}'s installer`, urls, place: { object, path } };
  return [
    ...['bootCommands', provider.before].flatMap((list) => downloadsOfList(bootstrap, list)),
    ...(urls.length > 0 ? [{ ...installer, hasProxy: exportsProxy(commands, files) }] : []),
    ...downloadsOfList(bootstrap, provider.after, commands),
    ...downloadsBeyondCommands(bootstrap),
  ];
}

/** Whether a URL's host is the machine, has a private address, or is covered by a list. */
export function isDirect(url: string, noProxy: string): boolean {
  const { host: name, port } = authorityIn(url);
  if (!name) return false;
  const ip = parseIp(name);
  const isNear = localityOf(name, port) === 'cluster' || (ip !== undefined && isPrivate(ip));
  return isNear || coverageBy('go', noProxy)(host(name, port)).way === 'direct';
}

export function needsProxy({ urls, hasProxy }: Download, noProxy: string): boolean {
  return !hasProxy && (urls.length === 0 || !urls.every((url) => isDirect(url, noProxy)));
}

/** Every URL that the commands, their scripts and the package managers' sources name. */
export function namedUrls(bootstrap: Bootstrap, downloads: readonly Download[]): string[] {
  const { files, provider } = bootstrap;
  const sources = files.filter((file) => /^\/etc\/(apt\/sources|yum\.repos|zypp\/repos)/.test(file.path));
  const scripts = ['bootCommands', provider.before, provider.after].map((list) => scriptOf(bootstrap, list));
  const text = [...scripts, ...sources.map(({ content }) => content?.value)].join('\n');
  const lines = text.split('\n').filter((line) => !/^\s*#|_proxy=/i.test(line));
  return unique([...downloads.flatMap(({ list, urls }) => (list ? urls : [])), ...lines.flatMap(urlsIn)]);
}

/** The proxy variables that some commands leave exported. */
export function exportedVariables({ commands, files }: Pick<Bootstrap, 'commands' | 'files'>): Map<string, Variable> {
  const [variables, exported] = [new Map<string, Variable>(), new Set<string>()];
  let exportsAll = false;
  const run = (text: Field, isSourced: boolean): void => {
    const script = /_proxy|^\s*(\.|source|set)\s|[;&]\s*(\.|source)\s/im.test(text.value) && parseShell(text.value);
    for (const { assignments, words } of script ? script.commands : []) {
      const [program, argument = ''] = words.map(({ value }) => value);
      const isRead = (path: string): boolean =>
        path.replace(/^(\/etc\/profile)\.d\/.*/, '$1') === argument || path === argument;
      for (const { path, content } of !isSourced && (program === '.' || program === 'source') ? files : [])
        if (content && isRead(path)) run(content, true);
      if (program === 'set' && /^[-+]\w*a/.test(argument)) exportsAll = argument.startsWith('-');
      if (program === 'unset') for (const { value } of words) variables.delete(value);
      for (const word of program === undefined ? assignments : program === 'export' ? words : []) {
        const [, name = word.value, written] = ASSIGNMENT.exec(word.value) ?? [];
        if (!isProxyVariable(name)) continue;
        if (program || exportsAll) exported.add(name);
        // Each command is parsed alone, so what an earlier one has set is filled in here.
        const value = written?.replace(/\$\{(\w+)\}/g, (whole, other: string) => variables.get(other)?.value ?? whole);
        if (value === undefined) continue;
        const place = placeOfAssignment(text, { ...word, name, value });
        variables.set(name, { value, place, derived: !word.source.includes(value) });
      }
    }
  };
  for (const command of commands) run(command, false);
  return new Map([...variables].filter(([name]) => exported.has(name)));
}
