import type { Platform } from '../../../model';
import { CLUSTER } from '../../shared/cluster-api';
import { kubeadm } from '../kubeadm';
import { ownClassEffects } from './effects';
import { VARIABLE_ANNOTATION } from './own-variable';
import { type ClassTopology, readOwnClassCluster } from './read';
import { CLASS_RULES } from './rules';

export const clusterClass: Platform<ClassTopology> = {
  id: 'cluster-class',
  family: 'class',
  name: 'ClusterClass of your own',
  readers: { [CLUSTER]: readOwnClassCluster },
  egress: (topology) => kubeadm.egress?.(topology) ?? {},
  effects: ownClassEffects,
  rollsOnChange: true,
  rules: CLASS_RULES,
  annotations: { [VARIABLE_ANNOTATION]: 'text' },
};
