/** Each format, escaped for its own reader. */
import { ENVIRONMENT_FILE, proxyVariables, variableLines, withVariables } from '../core/environment';
import { splitProxyUrl } from '../core/network';
import { shellQuoted } from '../core/values';
import { javaProxyProperties, toJavaOptions } from '../model/clients/java';
import { PORTABLE_CLIENTS } from '../model/clients/spelling';
import type { ExportedSettings, ExportWriter } from '../model/writing';
import { PLATFORM_FORMATS } from '../platforms/generators';
import type { ExportFormat } from './format-names';

/** `docker run --env-file` keeps quotes as part of the value, so there are none unless a placeholder needs them. */
function dotenvQuoted(value: string): string {
  if (/^[\w.,:/@%~[\]-]*$/.test(value)) return value;
  return value.includes("'") ? JSON.stringify(value) : `'${value}'`;
}

/** systemd shows a unit's Environment= lines to every user, so URLs with a login are left to an environment file. */
function dropIn({ values }: ExportedSettings): string {
  if (splitProxyUrl(values.httpProxy).userinfo === undefined) return withVariables('', proxyVariables(values));
  return withVariables('', proxyVariables({ noProxy: values.noProxy }), [`EnvironmentFile=${ENVIRONMENT_FILE}`]);
}

export const FORMATS: Readonly<Record<Exclude<ExportFormat, 'helm-values'>, ExportWriter>> = {
  shell: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => variableLines(values, (name, value) => `export ${name}=${shellQuoted(value)}`),
  },
  dotenv: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => variableLines(values, (name, value) => `${name}=${dotenvQuoted(value)}`),
  },
  systemd: { clients: ['go'], write: dropIn },
  docker: {
    clients: PORTABLE_CLIENTS,
    write: ({ values }) => `${JSON.stringify({ proxies: { default: values } }, null, 2)}\n`,
  },
  java: {
    write: ({ values }) =>
      `${toJavaOptions(javaProxyProperties(values.httpProxy, values.httpsProxy, values.noProxy.split(',').filter(Boolean)))}\n`,
  },
  ...PLATFORM_FORMATS,
};
