apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/infrastructure-hosts: ironic.example.net
    cdk8s-noproxy/machines: 10.20.40.0/24
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 10.96.0.0/12
  controlPlaneEndpoint:
    host: 10.20.40.10
    port: 6443
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: red
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: Metal3Cluster
    name: own
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  kubeadmConfigSpec:
    files:
      - contentFrom:
          secret:
            key: proxy.env
            name: red-proxy-7b7c11e0
        owner: root:root
        path: /etc/cdk8s-noproxy/proxy.env
        permissions: "0600"
      - content: |
          [Service]
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          EnvironmentFile=/etc/cdk8s-noproxy/proxy.env
        owner: root:root
        path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          [Service]
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          EnvironmentFile=/etc/cdk8s-noproxy/proxy.env
        owner: root:root
        path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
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
        owner: root:root
        path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
        permissions: "0644"
    initConfiguration:
      localAPIEndpoint:
        bindPort: 6443
      nodeRegistration:
        name: "{{ local_hostname }}"
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          bindPort: 6443
      nodeRegistration:
        name: "{{ local_hostname }}"
    preKubeadmCommands:
      - update-ca-certificates
      - systemctl daemon-reload
      - systemctl restart containerd
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: own
  replicas: 3
  version: v1.33.1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers
  namespace: team-b
spec:
  clusterName: red
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: red
      cluster.x-k8s.io/deployment-name: red-workers
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: red
        cluster.x-k8s.io/deployment-name: red-workers
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: red-workers-4d5d61bf
      clusterName: red
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: own
      version: v1.33.1
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-4d5d61bf
  namespace: team-b
spec:
  template:
    spec:
      files:
        - contentFrom:
            secret:
              key: proxy.env
              name: red-proxy-7b7c11e0
          owner: root:root
          path: /etc/cdk8s-noproxy/proxy.env
          permissions: "0600"
        - content: |
            [Service]
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            EnvironmentFile=/etc/cdk8s-noproxy/proxy.env
          owner: root:root
          path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            [Service]
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            EnvironmentFile=/etc/cdk8s-noproxy/proxy.env
          owner: root:root
          path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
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
          owner: root:root
          path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
          permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
      preKubeadmCommands:
        - update-ca-certificates
        - systemctl daemon-reload
        - systemctl restart containerd
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-proxy-7b7c11e0
  namespace: team-b
stringData:
  proxy.env: |
    HTTP_PROXY=http://<path:secret/data/proxy#login>@proxy.example.com:8080
    http_proxy=http://<path:secret/data/proxy#login>@proxy.example.com:8080
    HTTPS_PROXY=http://<path:secret/data/proxy#login>@proxy.example.com:8080
    https_proxy=http://<path:secret/data/proxy#login>@proxy.example.com:8080
type: Opaque
