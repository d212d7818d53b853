import type { Problem } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES } from '../../../core/environment';
import { hasPlaceholder } from '../../../core/values';
import { extend, type Rule } from '../../../model';
import { JAVA_VARIABLE } from '../../../model/clients/java';
import { firstSet, wrongProperties } from '../../../model/reading';
import { exposedCredentials, exposedPassword } from '../../../model/rules';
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

export const javaProperties: Rule<WorkloadTopology> = {
  id: 'java-properties',
  summary:
    'A Java container has only the proxy variables, which the JVM ignores, or has properties that it cannot read.',
  remedy: `Put the proxy properties into ${JAVA_VARIABLE}, with | between the patterns of http.nonProxyHosts.`,
  judgesParts: true,
  check: (topology) =>
    topology.containers.flatMap((container) => [
      ...ignoredVariables(container),
      ...wrongProperties(container.javaProperties),
    ]),
};

export const exposedJavaPassword = extend<WorkloadTopology>(exposedCredentials, ({ containers }) =>
  containers
    .flatMap((container) => [...container.javaProperties])
    .flatMap(([name, field]) =>
      name.endsWith('.proxyPassword') && !hasPlaceholder(field.value) ? exposedPassword(field, true) : [],
    ),
);
