apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  labels:
    cni: calico
  name: north
  namespace: fleet
  annotations:
    cdk8s-noproxy/machines: 10.70.0.0/24
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 10.244.0.0/16
    services:
      cidrBlocks:
        - 10.96.0.0/12
  controlPlaneEndpoint:
    host: 10.50.0.10
    port: 6443
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: north-cp
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: VSphereCluster
    name: north
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: north-cp
  namespace: fleet
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  kubeadmConfigSpec:
    files:
      - path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        owner: root:root
        permissions: "0644"
        content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=localhost,127.0.0.1,.svc,.cluster.local,.corp.example,10.50.0.0/24,10.244.0.0/16,.corp.example.com,10.70.0.0/24,10.96.0.0/12"
          Environment="no_proxy=localhost,127.0.0.1,.svc,.cluster.local,.corp.example,10.50.0.0/24,10.244.0.0/16,.corp.example.com,10.70.0.0/24,10.96.0.0/12"
      - path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
        owner: root:root
        permissions: "0644"
        content: |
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
    preKubeadmCommands:
      - update-ca-certificates
      - systemctl daemon-reload
      - systemctl restart containerd
      - systemctl daemon-reload
      - systemctl restart containerd
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: VSphereMachineTemplate
      name: north-cp
  replicas: 3
  version: v1.32.4
