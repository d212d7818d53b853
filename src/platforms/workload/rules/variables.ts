/** Rules on whether a container's programs read the variables that it is given. */
import { type Place, type Problem, typeOf } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../../core/environment';
import { hasPlaceholder, series, stringAt } from '../../../core/values';
import { extend, type Rule } from '../../../model';
import { CLIENTS } from '../../../model/clients';
import { JAVA_VARIABLE } from '../../../model/clients/java';
import { differingCases, firstSet, hasProxyUrl, misspelledVariables, wrongProperties } from '../../../model/reading';
import { exposedCredentials, exposedPassword } from '../../../model/rules';
import { SUBSCRIPTION } from '../pods';
import { type Container, hasJavaProxy, type WorkloadTopology } from '../read';

const NAMES = { http: HTTP_NAMES, https: HTTPS_NAMES, list: LIST_NAMES };

function letterCases({ name, environment, clients }: Container): Problem[] {
  return (['http', 'https', 'list'] as const).flatMap((purpose): Problem[] => {
    const set = firstSet(environment, NAMES[purpose]);
    const place = environment.variables.get(set ?? '')?.place;
    if (!set || !place) return [];
    const differing = differingCases(environment, NAMES[purpose]);
    if (differing.length > 0) return differing;
    const blind = clients.ids
      .map((id) => CLIENTS[id])
      .find(({ variables }) => variables[purpose].length > 0 && !firstSet(environment, variables[purpose]));
    if (!blind || environment.partial) return [];
    const [wanted] = blind.variables[purpose];
    const message = `${blind.name} does not read ${set}, only ${wanted}.`;
    const data = { container: name, variable: set };
    return [{ id: 'unread-case', data, severity: 'warning', message, fix: `Set ${wanted} too.`, place }];
  });
}

function urlPlace({ environment }: Container): Place | undefined {
  return environment.variables.get(firstSet(environment, [...HTTPS_NAMES, ...HTTP_NAMES]) ?? '')?.place;
}

function nodeFlag(container: Container): Problem[] {
  const { name, environment, clients, command } = container;
  const [{ variables, partial }, place] = [environment, urlPlace(container)];
  if (!clients.ids.includes('node') || partial || !place || variables.has('NODE_USE_ENV_PROXY')) return [];
  if (`${command} ${variables.get('NODE_OPTIONS')?.value}`.includes('--use-env-proxy')) return [];
  const message =
    "Node's own fetch and http ignore the proxy variables unless NODE_USE_ENV_PROXY is set, which needs Node 22.21 or 24.";
  const isSure = /\bfetch\(|https?\.(get|request)\(/.test(command) || clients.from === 'annotation';
  const fix = 'Set NODE_USE_ENV_PROXY to "1".';
  return [{ id: 'node-flag', data: { container: name }, severity: isSure ? 'warning' : 'info', message, fix, place }];
}

const variableName: Rule<WorkloadTopology> = {
  id: 'variable-name',
  summary: "A container's client does not read the variable that is set, or its two letter cases differ.",
  remedy: 'Set each variable in both letter cases, to the same value. Node also needs NODE_USE_ENV_PROXY.',
  check: ({ containers }) =>
    containers
      .filter(({ environment }) => hasProxyUrl(environment))
      .flatMap((each) => [...misspelledVariables(each.environment), ...letterCases(each), ...nodeFlag(each)]),
};

function ignoredVariables(container: Container): Problem[] {
  const { name, environment, clients } = container;
  const place = urlPlace(container);
  if (!clients.ids.includes('java') || !place || environment.partial || hasJavaProxy(container)) return [];
  // Keycloak reads them itself: docs/guides/server/outgoinghttp.adoc in keycloak/keycloak.
  const image = stringAt(container.object, [...container.path, 'image']) ?? '';
  if (clients.from !== 'command' && /keycloak[^/]*$/.test(image)) return [];
  const options = [...environment.variables].filter(([key]) => /java|opts/i.test(key));
  if (options.some(([, { value }]) => value === undefined || hasPlaceholder(value))) return [];
  const fix = `Set ${JAVA_VARIABLE} with -Dhttp.proxyHost, -Dhttps.proxyHost, their ports and -Dhttp.nonProxyHosts.`;
  const message =
    'Java does not read the proxy variables, and no proxyHost property is set, so its requests bypass the proxy.';
  return [{ id: 'ignored-variables', data: { container: name }, severity: 'warning', message, fix, place }];
}

const javaProperties: Rule<WorkloadTopology> = {
  id: 'java-properties',
  summary:
    'A Java container has only the proxy variables, which the JVM ignores, or has properties that it cannot read.',
  remedy: `Put the proxy properties into ${JAVA_VARIABLE}, with | between the patterns of http.nonProxyHosts.`,
  checksPatches: true,
  check: ({ containers }) =>
    containers.flatMap((each) => [...ignoredVariables(each), ...wrongProperties(each.javaProperties)]),
};

export const exposedJavaPassword = extend<WorkloadTopology>(exposedCredentials, ({ containers }) =>
  containers
    .flatMap((container) => [...container.javaProperties])
    .filter(([name, { value }]) => name.endsWith('.proxyPassword') && !hasPlaceholder(value))
    .flatMap(([, field]) => exposedPassword(field, true)),
);

const subscriptionOverride: Rule<WorkloadTopology> = {
  id: 'subscription-override',
  summary: "A Subscription sets some proxy variables, and OLM then injects none of the cluster's.",
  remedy: 'Set all of HTTP_PROXY, HTTPS_PROXY and NO_PROXY, or none.',
  check({ object, containers }) {
    const environment = containers[0]?.environment;
    if (typeOf(object) !== SUBSCRIPTION || !environment || environment.partial) return [];
    // Empty values are the documented way to run an operator without the cluster's proxy.
    const set = firstSet(environment, [HTTP_NAMES[0], HTTPS_NAMES[0], LIST_NAMES[0]]);
    const place = environment.variables.get(set ?? '')?.place;
    const needed = hasProxyUrl(environment) ? [LIST_NAMES] : [HTTP_NAMES, HTTPS_NAMES];
    const missing = needed.filter((names) => !names.some((name) => environment.variables.has(name)));
    if (!place || missing.length === 0) return [];
    const id = hasProxyUrl(environment) ? 'without-list' : 'without-url';
    const names = series(missing.map(([name]) => name));
    const message = `Once a Subscription sets ${set}, OLM injects none of the cluster's proxy variables, so the operator has no ${names}.`;
    return [{ id, severity: 'warning', message, fix: `Set ${names} here too.`, place }];
  },
};

export const VARIABLE_RULES = [variableName, javaProperties, subscriptionOverride];
