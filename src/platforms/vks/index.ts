import type { Platform } from '../subject';
import { vksEffects } from './effects';
import { readVksClusters, type VksSubject } from './read';

export const vks: Platform<VksSubject> = { read: readVksClusters, effects: vksEffects };
