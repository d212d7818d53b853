# blue.clusters.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: blue
  namespace: clusters
  annotations:
    cdk8s-noproxy/management-apps-domain: apps.mgmt.example.com
    cdk8s-noproxy/api-via: direct
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  pullSecret:
    name: blue-pull-secret
  dns:
    baseDomain: example.com
  platform:
    type: KubeVirt
    kubevirt: {}
  networking:
    networkType: OVNKubernetes
    clusterNetwork:
      - cidr: 10.132.0.0/14
    serviceNetwork:
      - cidr: 172.31.0.0/16
    machineNetwork:
      - cidr: 10.128.0.0/14
  etcd:
    managementType: Managed
    managed:
      storage:
        type: PersistentVolume
        persistentVolume:
          size: 8Gi
  services:
    - service: APIServer
      servicePublishingStrategy:
        type: LoadBalancer
        loadBalancer:
          hostname: api.blue.example.com
    - service: Ignition
      servicePublishingStrategy:
        type: Route
    - service: Konnectivity
      servicePublishingStrategy:
        type: Route
    - service: OAuthServer
      servicePublishingStrategy:
        type: Route
  configuration:
    proxy:
      httpProxy: http://proxy.example.com:8080
      httpsProxy: http://proxy.example.com:8080
      noProxy: .apps.blue.example.com,.apps.mgmt.example.com,.cluster.local,.corp.example.com,.hypershift.local,.svc,api.blue.example.com,localhost,10.128.0.0/14,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16
      trustedCA:
        name: blue-proxy-ca-d1410386
  additionalTrustBundle:
    name: blue-proxy-ca-d1410386
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: blue-workers
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterName: blue
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  replicas: 2
  management:
    upgradeType: Replace
  platform:
    type: KubeVirt
    kubevirt:
      compute:
        cores: 2
        memory: 8Gi
      rootVolume:
        type: Persistent
        persistent:
          size: 32Gi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: blue-proxy-ca-d1410386
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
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
---
# edge.clusters.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: edge
  namespace: clusters
  annotations:
    cdk8s-noproxy/registry-mirrors: mirror.example.net
    cdk8s-noproxy/management-apps-domain: apps.mgmt.example.com
    cdk8s-noproxy/api-via: direct
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  pullSecret:
    name: edge-pull-secret
  dns:
    baseDomain: example.com
  platform:
    type: Agent
    agent:
      agentNamespace: hardware
  networking:
    networkType: OVNKubernetes
    clusterNetwork:
      - cidr: 10.132.0.0/14
      - cidr: fd01::/48
    serviceNetwork:
      - cidr: 172.31.0.0/16
      - cidr: fd02::/112
    machineNetwork:
      - cidr: 192.168.20.0/24
      - cidr: fd00:20::/64
    apiServer:
      port: 7443
  etcd:
    managementType: Managed
    managed:
      storage:
        type: PersistentVolume
        persistentVolume:
          size: 8Gi
  services:
    - service: APIServer
      servicePublishingStrategy:
        type: NodePort
        nodePort:
          address: api.edge.example.com
    - service: Ignition
      servicePublishingStrategy:
        type: NodePort
        nodePort:
          address: api.edge.example.com
    - service: Konnectivity
      servicePublishingStrategy:
        type: NodePort
        nodePort:
          address: api.edge.example.com
    - service: OAuthServer
      servicePublishingStrategy:
        type: NodePort
        nodePort:
          address: api.edge.example.com
  imageContentSources:
    - source: quay.io/openshift-release-dev
      mirrors:
        - mirror.example.net:8443/ocp
  configuration:
    proxy:
      httpProxy: http://edge-proxy.example.com:3128
      httpsProxy: http://edge-proxy.example.com:3128
      noProxy: .apps.edge.example.com,.cluster.local,.corp.example.com,.hypershift.local,.svc,api.edge.example.com,localhost,mirror.example.net,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16,192.168.20.0/24,::1,fd00:20::/64,fd01::/48,fd02::/112
      trustedCA:
        name: edge-proxy-ca-d1410386
  additionalTrustBundle:
    name: edge-proxy-ca-d1410386
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: edge-workers
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterName: edge
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  replicas: 2
  management:
    upgradeType: InPlace
  platform:
    type: Agent
    agent: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-provider-role
  namespace: hardware
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
rules:
  - apiGroups:
      - agent-install.openshift.io
    resources:
      - agents
    verbs:
      - '*'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: edge-proxy-ca-d1410386
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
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
---
# green.team-a.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: green
  namespace: team-a
  annotations:
    cdk8s-noproxy/machines: 10.244.0.0/20
    cdk8s-noproxy/load-balancers: 10.20.30.0/24
    cdk8s-noproxy/supervisor: 10.20.0.0/24
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.128.0/18
    services:
      cidrBlocks:
        - 10.96.0.0/16
    serviceDomain: cluster.local
  topology:
    class: builtin-generic-v3.4.0
    classNamespace: vmware-system-vks-public
    version: v1.33.1+vmware.1-fips-vkr.2
    controlPlane:
      replicas: 3
    workers:
      machineDeployments:
        - class: node-pool
          name: workers
          replicas: 3
    variables:
      - name: vmClass
        value: best-effort-medium
      - name: storageClass
        value: vsan-default
      - name: osConfiguration
        value:
          systemProxy:
            http: http://proxy.example.com:8080
            https: http://proxy.example.com:8080
            noProxy:
              - .cluster.local
              - .corp.example.com
              - .svc
              - localhost
              - 10.20.0.0/24
              - 10.20.30.0/24
              - 10.96.0.0/16
              - 10.244.0.0/20
              - 127.0.0.1
              - 192.168.128.0/18
          trust:
            additionalTrustedCAs:
              - caCert:
                  secretRef:
                    name: green-proxy-ca-d1410386
                    key: ca-d1410386
---
apiVersion: v1
kind: Secret
metadata:
  name: green-proxy-ca-d1410386
  namespace: team-a
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
type: Opaque
data:
  ca-d1410386: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSjVla05EUVZoSFowRjNTVUpCWjBsVlpGVkxRMWMxV1RoblpERjZaMFk1U1U5NGVqQnNWbmRTWkVkWmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RXcEZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW10M1JuZFpSRlpSVVVSRVFrSkdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDVFVOQldFUlVTVEpOVkVsNVRsUkJNVTFVUlRCT1JtOVpSSHBKZDA1VVJYZFBSRVV5VFVSVmVFMVVVVEJYYWtGNVRWSlZkMFYzV1VSV1VWRkxDa1JCZUVabFIwWjBZMGQ0YkVsRlRuWmpia0Y0UjFSQldFSm5UbFpDUVUxTlJVVldORmxYTVhkaVIxVm5WVWhLZG1WSWEyZFJNRVYzVjFSQlZFSm5ZM0VLYUd0cVQxQlJTVUpDWjJkeGFHdHFUMUJSVFVKQ2QwNURRVUZTVkhRNU5VTXllVE56YlhKb2IxQkNZVUp1YzJKeGEya3pUVFZNVlZSeWRtTjVkRk5CYXdwQlJYaE5WMjVtZGpKWlRXcHZkVW94TVVSb2FGQXdZMnBGT0VNeFVuRXpibVpQVjJwUmQwRXdNR0ZYZFZoTlZpdHZNazEzV1ZSQlpFSm5UbFpJVVRSRkNrWm5VVlZoV2pCTWVteDZhbFpzZWtKUGJubEdWVzVxZFdwblVXb3JjbTkzU0hkWlJGWlNNR3BDUW1kM1JtOUJWV0ZhTUV4NmJIcHFWbXg2UWs5dWVVWUtWVzVxZFdwblVXb3JjbTkzUkhkWlJGWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRlBRbWRPVmtoUk9FSkJaamhGUWtGTlEwRlJXWGREWjFsSlMyOWFTUXA2YWpCRlFYZEpSRk5CUVhkU1VVbG5SRzFqUWtGb2VIZFZPRVpKYVRWcmJIQkRkbGh2T0dReUszUTJOQ3RIWld4d1EyWkNiRzFOWlhkWmIwTkpVVVJ5Q2s1WmVtMWFVVWh3VkdkT2JYQlhTRU5qY1M5bmRFVlNja3hvT0hNMGNVRklhRVJtZURGVVNsVlRkejA5Q2kwdExTMHRSVTVFSUVORlVsUkpSa2xEUVZSRkxTMHRMUzBL
---
# lab.team-a.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: lab
  namespace: team-a
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.128.0/18
    services:
      cidrBlocks:
        - 10.96.0.0/16
    serviceDomain: cluster.local
  topology:
    classRef:
      name: builtin-generic-v3.5.0
      namespace: vmware-system-vks-public
    version: v1.34.1+vmware.1-vkr.4
    controlPlane:
      replicas: 3
    workers:
      machineDeployments:
        - class: node-pool
          name: workers
          replicas: 2
    variables:
      - name: vmClass
        value: best-effort-small
      - name: storageClass
        value: vsan-default
---
# patches/image-set-controller-trust.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-image-set-controller
  namespace: multicluster-engine
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Validate=false,Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/ssa: merge
    kustomize.toolkit.fluxcd.io/prune: disabled
    cdk8s-noproxy/skip: 'true'
spec:
  template:
    spec:
      containers:
        - name: cluster-image-set-controller
          volumeMounts:
            - name: trusted-ca-bundle
              mountPath: /etc/pki/tls/certs/
              readOnly: true
      volumes:
        - name: trusted-ca-bundle
          configMap:
            name: trusted-ca-bundle
---
# red.team-b.yaml: written by cdk8s-noproxy synth. Change the fleet file, not this one.
# Fleet file: fleet.yaml
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: red
  namespace: team-b
  annotations:
    cdk8s-noproxy/machines: 10.20.40.0/24
    cdk8s-noproxy/os: ubuntu
    cdk8s-noproxy/acknowledge.unverified-vcenter: It runs that way.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.0.0/16
    services:
      cidrBlocks:
        - 10.96.0.0/12
    serviceDomain: cluster.local
    apiServerPort: 8443
  controlPlaneEndpoint:
    host: 10.20.40.10
    port: 8443
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: red
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: VSphereCluster
    name: red
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  name: red
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  server: vcenter.example.net
  controlPlaneEndpoint:
    host: 10.20.40.10
    port: 8443
  identityRef:
    kind: Secret
    name: red-vcenter
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: red
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  replicas: 3
  version: v1.33.1
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: red-control-plane-6b0a5a53
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - name: cloud-provider
            value: external
    initConfiguration:
      localAPIEndpoint:
        bindPort: 8443
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          bindPort: 8443
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
    files:
      - path: /etc/kubernetes/manifests/kube-vip.yaml
        owner: root:root
        permissions: '0644'
        content: |
          apiVersion: v1
          kind: Pod
          metadata:
            name: kube-vip
            namespace: kube-system
          spec:
            hostNetwork: true
            containers:
              - name: kube-vip
                image: "ghcr.io/kube-vip/kube-vip:v0.6.4"
                args: [manager]
                env:
                  - name: address
                    value: "10.20.40.10"
                  - name: port
                    value: "8443"
                  - name: vip_interface
                    value: ""
                  - name: vip_cidr
                    value: "32"
                  - name: vip_arp
                    value: "true"
                  - name: vip_leaderelection
                    value: "true"
                  - name: cp_enable
                    value: "true"
                  - name: cp_namespace
                    value: "kube-system"
                  - name: vip_leaseduration
                    value: "15"
                  - name: vip_renewdeadline
                    value: "10"
                  - name: vip_retryperiod
                    value: "2"
                securityContext:
                  capabilities:
                    add: [NET_ADMIN, NET_RAW]
                volumeMounts:
                  - name: kubeconfig
                    mountPath: /etc/kubernetes/admin.conf
                  - name: hosts
                    mountPath: /etc/hosts
            volumes:
              - name: kubeconfig
                hostPath:
                  path: /etc/kubernetes/admin.conf
              - name: hosts
                hostPath:
                  path: /etc/kube-vip.hosts
                  type: File
      - path: /etc/kube-vip.hosts
        owner: root:root
        permissions: '0644'
        content: |
          127.0.0.1 localhost kubernetes
      - path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        owner: root:root
        permissions: '0644'
        content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
      - path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
        owner: root:root
        permissions: '0644'
        content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
      - path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
        owner: root:root
        permissions: '0644'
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
      - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
      - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
      - 'if [ -f /run/kubeadm/kubeadm.yaml ]; then sed -i ''s#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#'' /etc/kubernetes/manifests/kube-vip.yaml; fi'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: red-control-plane-6b0a5a53
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  template:
    spec:
      server: vcenter.example.net
      datacenter: dc1
      datastore: ds1
      template: ubuntu-2404-kube-v1.33.1
      cloneMode: fullClone
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      network:
        devices:
          - networkName: VM Network
            dhcp4: true
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: red-workers
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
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
      clusterName: red
      version: v1.33.1
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: red-workers-b5d54184
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: red-workers-6b0a5a53
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: red-workers-b5d54184
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ local_hostname }}'
          kubeletExtraArgs:
            - name: cloud-provider
              value: external
      preKubeadmCommands:
        - update-ca-certificates
        - systemctl daemon-reload
        - systemctl restart containerd
        - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
        - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
      files:
        - path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          owner: root:root
          permissions: '0644'
          content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        - path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
          owner: root:root
          permissions: '0644'
          content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        - path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
          owner: root:root
          permissions: '0644'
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
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: red-workers-6b0a5a53
  namespace: team-b
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
spec:
  template:
    spec:
      server: vcenter.example.net
      datacenter: dc1
      datastore: ds1
      template: ubuntu-2404-kube-v1.33.1
      cloneMode: fullClone
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      network:
        devices:
          - networkName: VM Network
            dhcp4: true
