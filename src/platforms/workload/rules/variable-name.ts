import type { Problem } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../../core/environment';
import type { Rule } from '../../../model';
import { CLIENTS } from '../../../model/clients';
import { differingCases, firstSet, hasProxyUrl, misspelledVariables } from '../../../model/reading';
import type { Container, WorkloadTopology } from '../read';

const PAIRS = [
  ['http', HTTP_NAMES],
  ['https', HTTPS_NAMES],
  ['list', LIST_NAMES],
] as const;

function letterCases({ environment, clients }: Container): Problem[] {
  return PAIRS.flatMap(([purpose, names]): Problem[] => {
    const set = firstSet(environment, names);
    const place = environment.variables.get(set ?? '')?.place;
    if (!set || !place) return [];
    const differing = differingCases(environment, names);
    if (differing.length > 0) return differing;
    const blind = clients.ids.find(
      (id) => CLIENTS[id].variables[purpose].length > 0 && !firstSet(environment, CLIENTS[id].variables[purpose]),
    );
    if (!blind || environment.partial) return [];
    const wanted = CLIENTS[blind].variables[purpose][0];
    return [
      {
        severity: 'warning',
        message: `${CLIENTS[blind].name} does not read ${set}, only ${wanted}.`,
        fix: `Set ${wanted} too.`,
        place,
      },
    ];
  });
}

function nodeFlag({ environment, clients, command }: Container): Problem[] {
  const { variables, partial } = environment;
  const place = variables.get(firstSet(environment, [...HTTPS_NAMES, ...HTTP_NAMES]) ?? '')?.place;
  const enabled =
    variables.has('NODE_USE_ENV_PROXY') ||
    `${command} ${variables.get('NODE_OPTIONS')?.value}`.includes('--use-env-proxy');
  if (!clients.ids.includes('node') || enabled || partial || !place) return [];
  const message =
    "Node's own fetch and http ignore the proxy variables unless NODE_USE_ENV_PROXY is set, which takes Node 24.";
  return [
    {
      severity: /\bfetch\(|https?\.(get|request)\(/.test(command) || clients.from === 'annotation' ? 'warning' : 'info',
      message,
      fix: 'Set NODE_USE_ENV_PROXY to "1".',
      place,
    },
  ];
}

export const variableName: Rule<WorkloadTopology> = {
  id: 'variable-name',
  summary: "A container's client does not read the variable that is set, or its two letter cases differ.",
  remedy: 'Set each variable in both letter cases, to the same value. Node also needs NODE_USE_ENV_PROXY.',
  check: (topology) =>
    topology.containers
      .filter(({ environment }) => hasProxyUrl(environment))
      .flatMap((container) => [
        ...misspelledVariables(container.environment),
        ...letterCases(container),
        ...nodeFlag(container),
      ]),
};
