apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/machines: 10.20.40.0/24,fd00:20::/64
    cdk8s-noproxy/os: rhel
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  clusterNetwork:
    apiServerPort: 8443
    pods:
      cidrBlocks:
        - 10.132.0.0/14
        - fd01::/48
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 172.31.0.0/16
        - fd02::/112
  controlPlaneEndpoint:
    host: api.red.example.com
    port: 8443
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: red
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: VSphereCluster
    name: red
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereCluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  controlPlaneEndpoint:
    host: api.red.example.com
    port: 8443
  identityRef:
    kind: Secret
    name: red-vcenter
  server: vcenter.example.net
  thumbprint: AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          cloud-provider: external
    files:
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
        owner: root:root
        path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
        owner: root:root
        path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          -----BEGIN CERTIFICATE-----
          MIIBnjCCAUSgAwIBAgIUCPFvU/RYEBqqvfoq+PFycTdRw1gwCgYIKoZIzj0EAwIw
          NDEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5
          IENBIDIwIBcNMjYxMjI1MDcxOTA5WhgPMjEyNjEyMDEwNzE5MDlaMDQxFTATBgNV
          BAoMDEV4YW1wbGUgQ29ycDEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMFkw
          EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEFO8CTwpv1vlNjZ+4Jnm0SNUEFjUm58l9
          ml0qZvBidv+HYLLRA1ygYBD2H3kjOBDxKv8KwUOvQ1G3MzI2IbPFGaMyMDAwDwYD
          VR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUCY99PBo7LydTpTtmIPoV+uSP+C4wCgYI
          KoZIzj0EAwIDSAAwRQIgeCEjcqE0RwT+vvLpGjv3sRYM0dLpvaTYAzrgyjA3sLAC
          IQC6+RCsERZYF48nQuq3ok6dzcSANGe9kp6jXD9CqjYhTA==
          -----END CERTIFICATE-----
        owner: root:root
        path: /etc/pki/ca-trust/source/anchors/proxy-ca-90cbb7af.crt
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
        path: /etc/pki/ca-trust/source/anchors/proxy-ca-d1410386.crt
        permissions: "0644"
    initConfiguration:
      localAPIEndpoint:
        bindPort: 8443
      nodeRegistration:
        kubeletExtraArgs:
          cloud-provider: external
        name: "{{ local_hostname }}"
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          bindPort: 8443
      nodeRegistration:
        kubeletExtraArgs:
          cloud-provider: external
        name: "{{ local_hostname }}"
    preKubeadmCommands:
      - update-ca-trust extract
      - systemctl daemon-reload
      - systemctl restart containerd
      - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
      - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: VSphereMachineTemplate
      name: red-control-plane-c8f0e449
  replicas: 3
  version: v1.33.1
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-control-plane-c8f0e449
  namespace: team-b
spec:
  template:
    spec:
      cloneMode: fullClone
      datacenter: dc1
      diskGiB: 25
      memoryMiB: 8192
      network:
        devices:
          - dhcp4: true
            dhcp6: true
            networkName: vms
      numCPUs: 2
      server: vcenter.example.net
      template: node
      thumbprint: AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB
---
apiVersion: cluster.x-k8s.io/v1beta1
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
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: red-workers-f0e95cb2
      clusterName: red
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: VSphereMachineTemplate
        name: red-workers-c8f0e449
      version: v1.33.1
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-f0e95cb2
  namespace: team-b
spec:
  template:
    spec:
      files:
        - content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
          owner: root:root
          path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,api.red.example.com,localhost,vcenter.example.net,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,::1,fd00:20::/64,fd01::/48,fd02::/112"
          owner: root:root
          path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            -----BEGIN CERTIFICATE-----
            MIIBnjCCAUSgAwIBAgIUCPFvU/RYEBqqvfoq+PFycTdRw1gwCgYIKoZIzj0EAwIw
            NDEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5
            IENBIDIwIBcNMjYxMjI1MDcxOTA5WhgPMjEyNjEyMDEwNzE5MDlaMDQxFTATBgNV
            BAoMDEV4YW1wbGUgQ29ycDEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMFkw
            EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEFO8CTwpv1vlNjZ+4Jnm0SNUEFjUm58l9
            ml0qZvBidv+HYLLRA1ygYBD2H3kjOBDxKv8KwUOvQ1G3MzI2IbPFGaMyMDAwDwYD
            VR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUCY99PBo7LydTpTtmIPoV+uSP+C4wCgYI
            KoZIzj0EAwIDSAAwRQIgeCEjcqE0RwT+vvLpGjv3sRYM0dLpvaTYAzrgyjA3sLAC
            IQC6+RCsERZYF48nQuq3ok6dzcSANGe9kp6jXD9CqjYhTA==
            -----END CERTIFICATE-----
          owner: root:root
          path: /etc/pki/ca-trust/source/anchors/proxy-ca-90cbb7af.crt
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
          path: /etc/pki/ca-trust/source/anchors/proxy-ca-d1410386.crt
          permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            cloud-provider: external
          name: "{{ local_hostname }}"
      preKubeadmCommands:
        - update-ca-trust extract
        - systemctl daemon-reload
        - systemctl restart containerd
        - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
        - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-c8f0e449
  namespace: team-b
spec:
  template:
    spec:
      cloneMode: fullClone
      datacenter: dc1
      diskGiB: 25
      memoryMiB: 8192
      network:
        devices:
          - dhcp4: true
            dhcp6: true
            networkName: vms
      numCPUs: 2
      server: vcenter.example.net
      template: node
      thumbprint: AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB
