import type { Platform } from '../../../model';
import { missingProxy } from '../../shared/rules';
import { readSettings } from './read';
import { SERVICE_FILES, unproxiedServices } from './unproxied-services';

/** `platforms` may know some of the settings that it finds. */
export function settings(platforms: readonly Platform[]): Platform {
  const consumers = platforms.flatMap(({ consumer }) => consumer ?? []);
  return {
    id: 'settings',
    formats: [
      {
        name: 'Helm values, also in HelmRelease, Application, ApplicationSet, HelmChart and `helm --set`',
        judged: 'URLs, logins and entries; whether the list can cover the API server',
        notJudged: 'whether the chart has that key, and what it adds or dials',
      },
      {
        name: "Any other YAML or JSON: `{name, value}` lists, maps of variables, proxy blocks, `NAME=value` strings, flags and Java's properties",
        judged: 'URLs, logins and entries; in a ConfigMap or an `env`, also the API server',
        notJudged: 'who reads it',
      },
      {
        name: "Kustomize's patches and generators",
        judged: 'each as a part; quotes, comments and `export` in `envs` files',
        notJudged: 'what a patch lacks; remote bases',
      },
      {
        name: 'Objects in Policy, ManifestWork, Template, MachineConfig, or any text',
        judged: 'as if they stood alone; a `musthave` as a part',
        notJudged: '`mustnothave`; what a template fills in',
      },
      {
        name: "systemd's units and drop-ins, env files and `/etc/environment`",
        judged: 'the syntax of their reader, URLs, logins and entries; a service beside them that has no proxy',
        notJudged: 'what an unknown service dials',
      },
      {
        name: "Docker's `daemon.json` and `config.json`",
        judged: "each file's own spelling, URLs, logins and entries",
        notJudged: 'private registries',
      },
      {
        name: 'Shell scripts and Dockerfiles',
        judged: 'literal assignments, flags, and the files that they write',
        notJudged: 'what is computed or sourced; which branch runs',
      },
    ],
    readers: {},
    readRest: (object, paths, inventory) => readSettings(object, paths, inventory, consumers),
    companionFiles: SERVICE_FILES,
    rules: [{ ...missingProxy, check: unproxiedServices }],
  };
}
