import type { Platform } from '../../model';
import { hostedEffects } from './effects';
import { type HostedSubject, readHostedClusters } from './read';

export const hypershift: Platform<HostedSubject> = { read: readHostedClusters, effects: hostedEffects };
