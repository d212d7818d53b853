/** Apart from their schema, so that `--help` can list them without loading zod. */
export const EXPORT_FORMATS = [
  'shell',
  'dotenv',
  'systemd',
  'docker',
  'java',
  'install-config',
  'openshift-proxy',
  'infra-env',
  'helm-values',
] as const;

export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** These need a cluster, so only the command has them. Their construct is `PodProxyPolicy`. */
export const POLICY_FORMATS = ['admission-policy', 'kyverno-policy'] as const;
