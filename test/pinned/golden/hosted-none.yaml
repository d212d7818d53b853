apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/api-via: direct
    cdk8s-noproxy/management-apps-domain: apps.mgmt.example.com
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: blue
  namespace: clusters
spec:
  additionalTrustBundle:
    name: our-ca
  configuration:
    proxy:
      httpProxy: http://proxy.example.com:8080
      httpsProxy: http://proxy.example.com:8080
      noProxy: .apps.blue.example.com,.cluster.local,.corp.example.com,.hypershift.local,.svc,api.blue.example.com,localhost,10.128.0.0/14,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16
      trustedCA:
        name: our-ca
  dns:
    baseDomain: example.com
  etcd:
    managed:
      storage:
        persistentVolume:
          size: 8Gi
        type: PersistentVolume
    managementType: Managed
  networking:
    clusterNetwork:
      - cidr: 10.132.0.0/14
    machineNetwork:
      - cidr: 10.128.0.0/14
    networkType: OVNKubernetes
    serviceNetwork:
      - cidr: 172.31.0.0/16
  platform:
    type: None
  pullSecret:
    name: blue-pull-secret
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  services:
    - service: APIServer
      servicePublishingStrategy:
        nodePort:
          address: api.blue.example.com
        type: NodePort
    - service: Ignition
      servicePublishingStrategy:
        nodePort:
          address: api.blue.example.com
        type: NodePort
    - service: Konnectivity
      servicePublishingStrategy:
        nodePort:
          address: api.blue.example.com
        type: NodePort
    - service: OAuthServer
      servicePublishingStrategy:
        nodePort:
          address: api.blue.example.com
        type: NodePort
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: blue-workers
  namespace: clusters
spec:
  clusterName: blue
  management:
    upgradeType: InPlace
  platform:
    type: None
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  replicas: 2
