import type { Platform } from '../../model';
import { hostedEffects } from './effects';
import { type HostedTopology, readHostedClusters } from './read';

export const hypershift: Platform<HostedTopology> = { read: readHostedClusters, effects: hostedEffects };
