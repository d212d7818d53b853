apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/acknowledge.missing-cloud-field: It runs that way.
    cdk8s-noproxy/api-via: direct
    cdk8s-noproxy/management-apps-domain: apps.mgmt.example.com
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: blue
  namespace: clusters
spec:
  additionalTrustBundle:
    name: user-ca-bundle
  configuration:
    proxy:
      httpProxy: http://proxy.example.com:8080
      httpsProxy: http://proxy.example.com:8080
      noProxy: .apps.blue.example.com,.apps.mgmt.example.com,.cluster.local,.corp.example.com,.eu-west-1.compute.internal,.hypershift.local,.svc,api.blue.example.com,localhost,10.128.0.0/14,10.132.0.0/14,127.0.0.1,169.254.169.254,172.20.0.1,172.31.0.0/16
      trustedCA:
        name: user-ca-bundle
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
    aws:
      cloudProviderConfig:
        subnet:
          id: subnet-0a1b2c3d
        vpc: vpc-0a1b2c3d
        zone: eu-west-1a
      region: eu-west-1
      rolesRef:
        controlPlaneOperatorARN: arn:aws:iam::123456789012:role/controlPlaneOperator
        imageRegistryARN: arn:aws:iam::123456789012:role/imageRegistry
        ingressARN: arn:aws:iam::123456789012:role/ingress
        kubeCloudControllerARN: arn:aws:iam::123456789012:role/kubeCloudController
        networkARN: arn:aws:iam::123456789012:role/network
        nodePoolManagementARN: arn:aws:iam::123456789012:role/nodePoolManagement
        storageARN: arn:aws:iam::123456789012:role/storage
    type: AWS
  pullSecret:
    name: blue-pull-secret
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  services:
    - service: APIServer
      servicePublishingStrategy:
        loadBalancer:
          hostname: api.blue.example.com
        type: LoadBalancer
    - service: Ignition
      servicePublishingStrategy:
        type: Route
    - service: Konnectivity
      servicePublishingStrategy:
        type: Route
    - service: OAuthServer
      servicePublishingStrategy:
        type: Route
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
    upgradeType: Replace
  platform:
    aws:
      instanceType: m5.large
      subnet:
        id: subnet-0a1b2c3d
    type: AWS
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  replicas: 2
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: user-ca-bundle
  namespace: clusters
data:
  ca-bundle.crt: |
    -----BEGIN CERTIFICATE-----
    MIIByzCCAXGgAwIBAgIUdUKCW5Y8gd1zgF9IOxz0lVwRdGYwCgYIKoZIzj0EAwIw
    MjEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRkwFwYDVQQDDBBFeGFtcGxlIFByb3h5
    IENBMCAXDTI2MTIyNTA1MTE0NFoYDzIwNTEwODE2MDUxMTQ0WjAyMRUwEwYDVQQK
    DAxFeGFtcGxlIENvcnAxGTAXBgNVBAMMEEV4YW1wbGUgUHJveHkgQ0EwWTATBgcq
    hkjOPQIBBggqhkjOPQMBBwNCAARTt95C2y3smrhoPBaBnsbqki3M5LUTrvcytSAk
    AExMWnfv2YMjouJ11DhhP0cjE8C1Rq3nfOWjQwA00aWuXMV+o2MwYTAdBgNVHQ4E
    FgQUaZ0LzlzjVlzBOnyFUnjujgQj+rowHwYDVR0jBBgwFoAUaZ0LzlzjVlzBOnyF
    UnjujgQj+rowDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwCgYIKoZI
    zj0EAwIDSAAwRQIgDmcBAhxwU8FIi5klpCvXo8d2+t64+GelpCfBlmMewYoCIQDr
    NYzmZQHpTgNmpWHCcq/gtERrLh8s4qAHhDfx1TJUSw==
    -----END CERTIFICATE-----
