import { toNonProxyHosts } from '../../../clients/java';
import { JAVA_VARIABLE } from '../../../clients/java-options';
import type { Problem } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES } from '../../../core/environment';
import { parseEntries } from '../../../core/network';
import { hasPlaceholder, quote } from '../../../core/values';
import { extend, type Rule } from '../../../model';
import { firstSet } from '../../../reading';
import { exposedCredentials, exposedPassword } from '../../../rules/exposed-credentials';
import type { Container, WorkloadTopology } from '../read';

function ignoredVariables({ environment, clients, javaProperties }: Container): Problem[] {
  const place = environment.variables.get(firstSet(environment, [...HTTPS_NAMES, ...HTTP_NAMES]) ?? '')?.place;
  const hidden =
    environment.partial ||
    [...environment.variables].some(
      ([name, { value }]) => /java|opts/i.test(name) && (value === undefined || hasPlaceholder(value)),
    );
  if (
    !clients.ids.includes('java') ||
    !place ||
    hidden ||
    ['http', 'https'].some((scheme) => javaProperties.has(`${scheme}.proxyHost`))
  )
    return [];
  const fix = `Set ${JAVA_VARIABLE} with -Dhttp.proxyHost, -Dhttps.proxyHost, their ports and -Dhttp.nonProxyHosts.`;
  const message =
    'Java does not read the proxy variables, and no proxyHost property is set, so its requests go direct.';
  return [{ severity: 'warning', message, fix, place }];
}

function wrongProperties({ javaProperties }: Container): Problem[] {
  const problems: Problem[] = [];
  const [list, secure] = ['http', 'https'].map((scheme) => javaProperties.get(`${scheme}.nonProxyHosts`));
  if (secure && !list) {
    const message = 'Java has no property https.nonProxyHosts.';
    const fix = 'Use http.nonProxyHosts, which serves both schemes.';
    problems.push({ severity: 'warning', message, fix, place: secure.place });
  }
  const patterns = list && !hasPlaceholder(list.value) ? list.value.split('|') : [];
  const wrong = patterns.find((pattern) => /[,;/\s]|^\.|.\*./.test(pattern) && !patterns.includes(`*${pattern}`));
  if (list && wrong !== undefined) {
    const meant = toNonProxyHosts(parseEntries(wrong)).slice(0, 16).join('|');
    const message = `In http.nonProxyHosts, ${quote(wrong)} matches nothing: Java separates with |, and knows neither CIDRs nor leading dots.`;
    const fix = meant ? `Write ${meant}.` : 'Use * only at the start or the end of a pattern.';
    problems.push({ severity: 'warning', message, fix, place: list.place });
  }
  for (const [name, { value, place }] of javaProperties) {
    if (!/^https?\.proxyHost$/.test(name) || hasPlaceholder(value) || !/\/|^[^[]*:/.test(value)) continue;
    const message = `${name} takes only a host, so Java cannot resolve this one.`;
    problems.push({ severity: 'error', message, fix: 'Leave the scheme out, and give the port in proxyPort.', place });
  }
  return problems;
}

export const javaProperties: Rule<WorkloadTopology> = {
  id: 'java-properties',
  summary:
    'A Java container has only the proxy variables, which the JVM ignores, or has properties that it cannot read.',
  remedy: `Put the proxy properties into ${JAVA_VARIABLE}, with | between the patterns of http.nonProxyHosts.`,
  check: (topology) =>
    topology.containers.flatMap((container) => [...ignoredVariables(container), ...wrongProperties(container)]),
};

export const exposedJavaPassword = extend<WorkloadTopology>(exposedCredentials, ({ containers }) =>
  containers
    .flatMap((container) => [...container.javaProperties])
    .flatMap(([name, field]) =>
      name.endsWith('.proxyPassword') && !hasPlaceholder(field.value) ? exposedPassword(field, true) : [],
    ),
);
