{{- $hash := .Values.ca | sha256sum | trunc 8 }}
{{- range .Values.clusters }}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: {{ .name }}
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
    name: {{ .name }}-pull-secret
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
          hostname: api.{{ .name }}.example.com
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
      noProxy: .apps.{{ .name }}.example.com,.apps.mgmt.example.com,.cluster.local,.corp.example.com,.hypershift.local,.svc,api.{{ .name }}.example.com,localhost,10.128.0.0/14,10.132.0.0/14,127.0.0.1,172.20.0.1,172.31.0.0/16
      trustedCA:
        name: {{ .name }}-proxy-ca-{{ $hash }}
  additionalTrustBundle:
    name: {{ .name }}-proxy-ca-{{ $hash }}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: {{ .name }}-workers
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterName: {{ .name }}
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
  name: {{ .name }}-proxy-ca-{{ $hash }}
  namespace: clusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
data:
  ca-bundle.crt: |
    {{- $.Values.ca | trim | nindent 4 }}
{{- end }}
