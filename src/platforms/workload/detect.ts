/** Which client a container runs, as far as its manifest tells. */
import { splitEntries } from '../../core/network';
import { stringAt, unique } from '../../core/values';
import { type ClientId, isClientId } from '../../model/clients';
import { CLIENTS_ANNOTATION, type PodContainer, workloadAnnotation } from './pods';

export interface DetectedClients {
  readonly ids: readonly ClientId[];
  /** `assumed`: nothing tells, so it is taken for Go, as most things in a cluster are. */
  readonly from: 'annotation' | 'command' | 'image' | 'assumed';
}

const PYTHON: readonly ClientId[] = ['python-urllib', 'python-requests'];

/** Matches a program's name where a command may start. */
function program(names: string): RegExp {
  return new RegExp(`(?:^|[\\s;&|(\`'"/])(?:${names})(?=\\s|$)`);
}

const BY_COMMAND: readonly (readonly [RegExp, readonly ClientId[]])[] = [
  [program('curl|git'), ['curl']],
  [program('wget'), ['wget']],
  [program('java|mvn|gradle'), ['java']],
  [program('node|npm|npx'), ['node']],
  [program('ruby|bundle|rails'), ['ruby']],
  [program('python[\\d.]*|pip3?|gunicorn|uvicorn|celery'), PYTHON],
];

const BY_IMAGE: readonly (readonly [RegExp, readonly ClientId[]])[] = [
  [/^(curl|git)(:|$)/, ['curl']],
  [
    /(^|[^a-z])(openjdk|jdk|jre|java|temurin|corretto|maven|gradle|tomcat|jenkins|keycloak|wildfly|nexus3|sonarqube)([^a-z]|$)/,
    ['java'],
  ],
  [/^node(:|$)|^nodejs/, ['node']],
  [/^python/, PYTHON],
  [/^ruby|^fluentd/, ['ruby']],
  [/^golang/, ['go']],
];

const LIBRARIES: readonly (readonly [RegExp, ClientId, ClientId])[] = [
  [/\bhttpx\b/, 'python-urllib', 'python-httpx'],
  [/\burllib\b/, 'python-urllib', 'python-urllib'],
  [/\b(import|from) requests\b|\brequests\.\w+\(/, 'python-urllib', 'python-requests'],
  [/\baxios\b/, 'node', 'axios'],
];

/** The annotation is `curl,java`, or `web=node,sync=curl` for single containers. */
function annotatedClients(container: PodContainer): ClientId[] {
  const value = workloadAnnotation(container, CLIENTS_ANNOTATION)?.value ?? '';
  const all = splitEntries(value).map((item) => item.split('='));
  const own = all.filter((item) => item.length === 2 && item[0] === container.name);
  const items = own.length > 0 ? own : all.filter((item) => item.length === 1);
  return items.map((item) => item.at(-1) ?? '').filter(isClientId);
}

function refine(ids: readonly ClientId[], command: string, image: string): ClientId[] {
  const libraries = LIBRARIES.filter(([pattern, runtime]) => ids.includes(runtime) && pattern.test(command));
  const replaced = libraries.flatMap(([, runtime]) => (runtime === 'node' ? [runtime] : PYTHON));
  const busybox = /busybox/.test(image) || (/alpine/.test(image) && !/apk add/.test(command));
  const variants: Partial<Record<ClientId, ClientId | false>> = {
    wget: busybox && 'busybox-wget',
    // curl learned CIDRs in 7.86, which RHEL 7, 8 and 9 do not have.
    curl: /^curl:7\.([0-7]\d|8[0-5])\b|^ubi[789]\b|^centos:[78]\b/.test(image) && 'curl-7.61',
    go: /^golang:1\.(\d|10)\b/.test(image) && 'go-1.10',
  };
  const kept = ids.filter((id) => !replaced.includes(id));
  return unique([...kept, ...libraries.map(([, , id]) => id)]).map((id) => variants[id] || id);
}

/** The part of a container's command and arguments that may name a client. */
function programsIn(command: string, hasProgram: boolean): string {
  // Without a command the arguments go to the image's own program, and a word among them names none.
  if (!hasProgram && !/^(\S*\/)?((ba)?sh|curl|wget|java|python3?)\s/.test(command)) return '';
  const runsOthers = /^(\S*\/)?((ba|a|da)?sh|env|tini|dumb-init)\s|^\S*(python|node)/.test(command);
  return runsOthers ? command : (command.split(' ')[0] ?? '');
}

/** `commandLine` starts with the program if the manifest names one, which `hasProgram` tells. */
export function detectClients(container: PodContainer, commandLine: string, hasProgram: boolean): DetectedClients {
  const annotated = annotatedClients(container);
  if (annotated.length > 0) return { ids: annotated, from: 'annotation' };
  const command = programsIn(commandLine, hasProgram);
  const image = stringAt(container.object, [...container.path, 'image'])?.toLowerCase() ?? '';
  const name = image.slice(image.lastIndexOf('/') + 1).replace(/@.*/, '');
  const byCommand = BY_COMMAND.flatMap(([pattern, ids]) => (pattern.test(command) ? ids : []));
  if (byCommand.length > 0) return { ids: refine(byCommand, command, name), from: 'command' };
  const byImage = BY_IMAGE.find(([pattern]) => pattern.test(name))?.[1];
  if (byImage && !/operator|exporter/.test(name)) return { ids: refine(byImage, command, name), from: 'image' };
  return { ids: ['go'], from: 'assumed' };
}
