apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/acknowledge.encoded-credentials: It runs that way.
    cdk8s-noproxy/acknowledge.exposed-credentials: The output is encrypted.
    cdk8s-noproxy/api-host: 10.20.30.4
    cdk8s-noproxy/load-balancers: 10.20.30.0/24
    cdk8s-noproxy/machines: 10.244.0.0/20
    cdk8s-noproxy/supervisor: 10.20.0.0/24
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: green
  namespace: team-a
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 10.96.0.0/12
  topology:
    class: builtin-generic-v3.4.0
    classNamespace: vmware-system-vks-public
    controlPlane:
      replicas: 3
    variables:
      - name: vmClass
        value: best-effort-medium
      - name: storageClass
        value: vsan-default
      - name: osConfiguration
        value:
          systemProxy:
            http: http://jo:p%40ss%25word@proxy.example.com:8080
            https: http://jo:p%40ss%25word@proxy.example.com:8080
            noProxy:
              - .cluster.local
              - .corp.example.com
              - .svc
              - localhost
              - 10.20.0.0/24
              - 10.20.30.0/24
              - 10.20.30.4
              - 10.96.0.0/12
              - 10.244.0.0/20
              - 127.0.0.1
              - 192.168.0.0/16
          trust:
            additionalTrustedCAs:
              - caCert:
                  secretRef:
                    key: ca-d1410386
                    name: green-proxy-ca-d1410386
    version: v1.33.1+vmware.1-fips-vkr.2
    workers:
      machineDeployments:
        - class: node-pool
          name: workers
          replicas: 2
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: green-proxy-ca-d1410386
  namespace: team-a
data:
  ca-d1410386: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSjVla05EUVZoSFowRjNTVUpCWjBsVlpGVkxRMWMxV1RoblpERjZaMFk1U1U5NGVqQnNWbmRTWkVkWmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RXcEZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW10M1JuZFpSRlpSVVVSRVFrSkdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDVFVOQldFUlVTVEpOVkVsNVRsUkJNVTFVUlRCT1JtOVpSSHBKZDA1VVJYZFBSRVV5VFVSVmVFMVVVVEJYYWtGNVRWSlZkMFYzV1VSV1VWRkxDa1JCZUVabFIwWjBZMGQ0YkVsRlRuWmpia0Y0UjFSQldFSm5UbFpDUVUxTlJVVldORmxYTVhkaVIxVm5WVWhLZG1WSWEyZFJNRVYzVjFSQlZFSm5ZM0VLYUd0cVQxQlJTVUpDWjJkeGFHdHFUMUJSVFVKQ2QwNURRVUZTVkhRNU5VTXllVE56YlhKb2IxQkNZVUp1YzJKeGEya3pUVFZNVlZSeWRtTjVkRk5CYXdwQlJYaE5WMjVtZGpKWlRXcHZkVW94TVVSb2FGQXdZMnBGT0VNeFVuRXpibVpQVjJwUmQwRXdNR0ZYZFZoTlZpdHZNazEzV1ZSQlpFSm5UbFpJVVRSRkNrWm5VVlZoV2pCTWVteDZhbFpzZWtKUGJubEdWVzVxZFdwblVXb3JjbTkzU0hkWlJGWlNNR3BDUW1kM1JtOUJWV0ZhTUV4NmJIcHFWbXg2UWs5dWVVWUtWVzVxZFdwblVXb3JjbTkzUkhkWlJGWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRlBRbWRPVmtoUk9FSkJaamhGUWtGTlEwRlJXWGREWjFsSlMyOWFTUXA2YWpCRlFYZEpSRk5CUVhkU1VVbG5SRzFqUWtGb2VIZFZPRVpKYVRWcmJIQkRkbGh2T0dReUszUTJOQ3RIWld4d1EyWkNiRzFOWlhkWmIwTkpVVVJ5Q2s1WmVtMWFVVWh3VkdkT2JYQlhTRU5qY1M5bmRFVlNja3hvT0hNMGNVRklhRVJtZURGVVNsVlRkejA5Q2kwdExTMHRSVTVFSUVORlVsUkpSa2xEUVZSRkxTMHRMUzBL
type: Opaque
