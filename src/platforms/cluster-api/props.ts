/** The props that the clusters of Cluster API share. */
import * as z from 'zod';
import { labels } from '../../core/props/labels';
import type { KnownFields } from '../../model/writing';

export const workersShape = {
  /**
   * Writes the cluster autoscaler's annotations instead of `replicas`. Install the autoscaler yourself.
   * @default a fixed size
   */
  autoScaling: z.strictObject({ min: z.int().min(0), max: z.int().min(1) }).optional(),
  /**
   * Labels for the nodes.
   * @default none
   */
  nodeLabels: labels.optional(),
};

export const controlPlaneShape = {
  /**
   * How many nodes.
   * @default 3
   */
  replicas: z.literal([1, 3, 5]).optional(),
};

export const capiVersion = z.enum(['v1beta1', 'v1beta2']);

export const CLUSTER_FIELDS: KnownFields = {
  spec: 'availabilityGates clusterNetwork controlPlaneEndpoint controlPlaneRef infrastructureRef paused topology',
  'spec.clusterNetwork': 'apiServerPort pods serviceDomain services',
  'spec.topology': 'class classNamespace classRef controlPlane rolloutAfter variables version workers',
  'spec.topology.workers': 'machineDeployments machinePools',
};
