/** cdk8s's Lazy values, told by their shape, as nothing here may load cdk8s. */
import type { Fault } from './fault';

export function isLazy(value: unknown): boolean {
  return typeof (value as { produce?: unknown } | null | undefined)?.produce === 'function';
}

export const LAZY_FAULT: Fault = {
  message: 'This is a Lazy value, but the construct needs it when it is made, to derive the list and the names.',
  fix: 'Give the value itself. A Lazy works within overrides, and in your own objects under ClusterProxy or WorkloadProxy.',
};
