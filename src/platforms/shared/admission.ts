/** Which Kubernetes has MutatingAdmissionPolicy, by KEP 3962, and what turns it on. */
import type { Message } from '../../core/values';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';

export const NO_ADMISSION_POLICY: Message = {
  id: 'no-admission-policy',
  message: 'Kubernetes has MutatingAdmissionPolicy only from 1.32.',
  fix: "Use Kyverno: export --format kyverno-policy, or format: 'kyverno-policy' on PodProxyPolicy.",
};

export function minorOf(kubernetesVersion: string): number {
  return Number(kubernetesVersion.split('.')[1]?.replace(/\D.*/, ''));
}

/** The API's version, and the API server's flags where it is off by default. Nothing, before there was one. */
export function admissionApi(minor: number): { version: string; flags: Record<string, string> } | undefined {
  if (minor >= 36) return { version: 'v1', flags: {} };
  if (minor < 32) return undefined;
  const version = minor < 34 ? 'v1alpha1' : 'v1beta1';
  // With only the gate the API server does not start, and with only the API a policy does nothing.
  const flags = {
    'feature-gates': 'MutatingAdmissionPolicy=true',
    'runtime-config': `${ADMISSION_GROUP}/${version}=true`,
  };
  return { version, flags };
}
