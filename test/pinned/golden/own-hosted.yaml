apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: teal
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  configuration:
    proxy:
      httpProxy: http://proxy.example.com:8080
      httpsProxy: http://proxy.example.com:8080
      noProxy: api.teal.corp.example,.corp.example,.cluster.local,.corp.example.com,.hypershift.local,.svc,localhost,10.40.8.0/24,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16
      trustedCA:
        name: teal-proxy-ca-fee79801
  dns:
    baseDomain: corp.example
  etcd:
    managed:
      storage:
        type: PersistentVolume
    managementType: Managed
  networking:
    clusterNetwork:
      - cidr: 10.132.0.0/14
    machineNetwork:
      - cidr: 10.40.8.0/24
    networkType: OVNKubernetes
    serviceNetwork:
      - cidr: 172.31.0.0/16
  platform:
    agent:
      agentNamespace: agents
    type: Agent
  pullSecret:
    name: pull-secret
  release:
    image: registry.corp.example/ocp/release:4.20.4-x86_64
  services:
    - service: APIServer
      servicePublishingStrategy:
        loadBalancer:
          hostname: api.teal.corp.example
        type: LoadBalancer
    - service: OAuthServer
      servicePublishingStrategy:
        route:
          hostname: oauth-teal.apps.hub.corp.example
        type: Route
    - service: Konnectivity
      servicePublishingStrategy:
        route:
          hostname: konnectivity-teal.apps.hub.corp.example
        type: Route
    - service: Ignition
      servicePublishingStrategy:
        route:
          hostname: ignition-teal.apps.hub.corp.example
        type: Route
  additionalTrustBundle:
    name: teal-proxy-ca-fee79801
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy-ca
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
data:
  ca-bundle.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBcjCCARigAwIBAgICEAEwCgYIKoZIzj0EAwIwIDEeMBwGA1UEAwwVQ29ycCBF
    eGFtcGxlIFByb3h5IENBMB4XDTI1MDEwMTAwMDAwMFoXDTQ1MDEwMTAwMDAwMFow
    IDEeMBwGA1UEAwwVQ29ycCBFeGFtcGxlIFByb3h5IENBMFkwEwYHKoZIzj0CAQYI
    KoZIzj0DAQcDQgAENL7LRPWv37EfeWcOp0lSISMCwvyUxt2+FM4qQ7yTwD+G+JWI
    Ga4f3hTrazD6kJcdfwtzqtsMG0hq3l58lWZTzKNCMEAwDwYDVR0TAQH/BAUwAwEB
    /zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFKqFNR6oQgCaksXDs1AhqLob9erL
    MAoGCCqGSM49BAMCA0gAMEUCIA/HVFI05kPUBf0TUkNL+iCs9OWHx2GBYfecbiRz
    ZGJFAiEAhn9hcJsY1+bytbCu25Lv2SpdQY9riKwlL8/lwwzffvs=
    -----END CERTIFICATE-----
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: teal-proxy-ca-fee79801
  namespace: clusters
data:
  ca-bundle.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBcjCCARigAwIBAgICEAEwCgYIKoZIzj0EAwIwIDEeMBwGA1UEAwwVQ29ycCBF
    eGFtcGxlIFByb3h5IENBMB4XDTI1MDEwMTAwMDAwMFoXDTQ1MDEwMTAwMDAwMFow
    IDEeMBwGA1UEAwwVQ29ycCBFeGFtcGxlIFByb3h5IENBMFkwEwYHKoZIzj0CAQYI
    KoZIzj0DAQcDQgAENL7LRPWv37EfeWcOp0lSISMCwvyUxt2+FM4qQ7yTwD+G+JWI
    Ga4f3hTrazD6kJcdfwtzqtsMG0hq3l58lWZTzKNCMEAwDwYDVR0TAQH/BAUwAwEB
    /zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFKqFNR6oQgCaksXDs1AhqLob9erL
    MAoGCCqGSM49BAMCA0gAMEUCIA/HVFI05kPUBf0TUkNL+iCs9OWHx2GBYfecbiRz
    ZGJFAiEAhn9hcJsY1+bytbCu25Lv2SpdQY9riKwlL8/lwwzffvs=
    -----END CERTIFICATE-----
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
