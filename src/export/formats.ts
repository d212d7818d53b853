/** Each format, escaped for its own reader. */
import { TEXT_FILE } from '../core/documents';
import { ENVIRONMENT_FILE, type ProxyValues, variableLines, withVariables } from '../core/environment';
import { splitProxyUrl } from '../core/network';
import { shellQuoted, stringAt } from '../core/values';
import type { ClientId } from '../model/clients';
import { javaProxyProperties, toJavaOptions } from '../model/clients/java';
import { commaSeparated } from '../model/clients/model';
import { PORTABLE_CLIENTS } from '../model/clients/spelling';
import type { ExportWriter } from '../model/writing';
import { PLATFORM_FORMATS } from '../platforms/generators';
import type { ExportFormat } from './format-names';

type Values = Required<ProxyValues>;

/** `docker run --env-file` keeps quotes as part of the value, so there are none unless a placeholder needs them. */
function dotenvQuoted(value: string): string {
  if (/^[\w.,:/@%~[\]-]*$/.test(value)) return value;
  return value.includes("'") ? JSON.stringify(value) : `'${value}'`;
}

/** systemd shows a unit's Environment= lines to every user, so URLs with a login are left to an environment file. */
function dropIn(values: Values): string {
  if (splitProxyUrl(values.httpProxy).userinfo === undefined) return withVariables('', values);
  return withVariables('', { noProxy: values.noProxy }, [`EnvironmentFile=${ENVIRONMENT_FILE}`]);
}

/** `path` tells the audit which syntax the text has. */
function textFormat(
  path: string,
  clients: readonly ClientId[] | undefined,
  write: (values: Values) => string,
): ExportWriter {
  return {
    clients,
    build: ({ values }) => ({ kind: TEXT_FILE, path, content: write(values) }),
    print: ([file]) => stringAt(file, ['content']) ?? '',
  };
}

export const FORMATS: Readonly<Record<Exclude<ExportFormat, 'helm-values'>, ExportWriter>> = {
  shell: textFormat('proxy.sh', PORTABLE_CLIENTS, (values) =>
    variableLines(values, (name, value) => `export ${name}=${shellQuoted(value)}`),
  ),
  dotenv: textFormat('proxy.env', PORTABLE_CLIENTS, (values) =>
    variableLines(values, (name, value) => `${name}=${dotenvQuoted(value)}`),
  ),
  systemd: textFormat('http-proxy.conf', ['go'], dropIn),
  docker: {
    clients: PORTABLE_CLIENTS,
    build: ({ values }) => ({ proxies: { default: values } }),
    print: ([config]) => `${JSON.stringify(config, null, 2)}\n`,
  },
  java: textFormat(
    'jvm.options',
    undefined,
    ({ httpProxy, httpsProxy, noProxy }) =>
      `${toJavaOptions(javaProxyProperties(httpProxy, httpsProxy, commaSeparated(noProxy)))}\n`,
  ),
  ...PLATFORM_FORMATS,
};
