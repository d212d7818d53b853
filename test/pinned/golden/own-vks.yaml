apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: orders
  namespace: team-a
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 10.244.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 10.96.0.0/12
  controlPlaneEndpoint:
    host: 10.60.4.10
    port: 6443
  topology:
    class: builtin-generic-v3.3.0
    classNamespace: vmware-system-vks-public
    controlPlane:
      replicas: 1
    variables:
      - name: vmClass
        value: best-effort-medium
      - name: storageClass
        value: standard
      - name: osConfiguration
        value:
          systemProxy:
            http: http://proxy.example.com:8080
            https: http://proxy.example.com:8080
            noProxy:
              - localhost
              - 127.0.0.1
              - .svc
              - .cluster.local
              - .corp.example
              - 10.96.0.0/12
              - 10.244.0.0/16
              - 10.60.0.0/24
              - .corp.example.com
              - 10.60.4.10
          trust:
            additionalTrustedCAs:
              - caCert:
                  secretRef:
                    name: orders-proxy-ca-7a0ba76c
                    key: ca-90cbb7af
              - caCert:
                  secretRef:
                    name: orders-proxy-ca-7a0ba76c
                    key: ca-d1410386
    version: v1.32.0+vmware.6-fips
    workers:
      machineDeployments:
        - class: node-pool
          name: pool-1
          replicas: 2
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: orders-proxy-ca-7a0ba76c
  namespace: team-a
data:
  ca-90cbb7af: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSnVha05EUVZWVFowRjNTVUpCWjBsVlExQkdkbFV2VWxsRlFuRnhkbVp2Y1N0UVJubGpWR1JTZHpGbmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RrUkZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW5OM1IxRlpSRlpSVVVSRVFrcEdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDU1VSSmQwbENZMDVOYWxsNFRXcEpNVTFFWTNoUFZFRTFWMmhuVUUxcVJYbE9ha1Y1VFVSRmQwNTZSVFZOUkd4aFRVUlJlRVpVUVZSQ1owNVdDa0pCYjAxRVJWWTBXVmN4ZDJKSFZXZFJNamw1WTBSRllrMUNhMGRCTVZWRlFYZDNVMUpZYUdoaVdFSnpXbE5DVVdOdE9UUmxVMEpFVVZOQmVVMUdhM2NLUlhkWlNFdHZXa2w2YWpCRFFWRlpTVXR2V2tsNmFqQkVRVkZqUkZGblFVVkdUemhEVkhkd2RqRjJiRTVxV2lzMFNtNXRNRk5PVlVWR2FsVnROVGhzT1FwdGJEQnhXblpDYVdSMkswaFpURXhTUVRGNVoxbENSREpJTTJ0cVQwSkVlRXQyT0V0M1ZVOTJVVEZITTAxNlNUSkpZbEJHUjJGTmVVMUVRWGRFZDFsRUNsWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRmtRbWRPVmtoUk5FVkdaMUZWUTFrNU9WQkNiemRNZVdSVWNGUjBiVWxRYjFZcmRWTlFLME0wZDBObldVa0tTMjlhU1hwcU1FVkJkMGxFVTBGQmQxSlJTV2RsUTBWcVkzRkZNRkozVkN0MmRreHdSMnAyTTNOU1dVMHdaRXh3ZG1GVVdVRjZjbWQ1YWtFemMweEJRd3BKVVVNMksxSkRjMFZTV2xsR05EaHVVWFZ4TTI5ck5tUjZZMU5CVGtkbE9XdHdObXBZUkRsRGNXcFphRlJCUFQwS0xTMHRMUzFGVGtRZ1EwVlNWRWxHU1VOQlZFVXRMUzB0TFFvPQ==
  ca-d1410386: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSjVla05EUVZoSFowRjNTVUpCWjBsVlpGVkxRMWMxV1RoblpERjZaMFk1U1U5NGVqQnNWbmRTWkVkWmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RXcEZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW10M1JuZFpSRlpSVVVSRVFrSkdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDVFVOQldFUlVTVEpOVkVsNVRsUkJNVTFVUlRCT1JtOVpSSHBKZDA1VVJYZFBSRVV5VFVSVmVFMVVVVEJYYWtGNVRWSlZkMFYzV1VSV1VWRkxDa1JCZUVabFIwWjBZMGQ0YkVsRlRuWmpia0Y0UjFSQldFSm5UbFpDUVUxTlJVVldORmxYTVhkaVIxVm5WVWhLZG1WSWEyZFJNRVYzVjFSQlZFSm5ZM0VLYUd0cVQxQlJTVUpDWjJkeGFHdHFUMUJSVFVKQ2QwNURRVUZTVkhRNU5VTXllVE56YlhKb2IxQkNZVUp1YzJKeGEya3pUVFZNVlZSeWRtTjVkRk5CYXdwQlJYaE5WMjVtZGpKWlRXcHZkVW94TVVSb2FGQXdZMnBGT0VNeFVuRXpibVpQVjJwUmQwRXdNR0ZYZFZoTlZpdHZNazEzV1ZSQlpFSm5UbFpJVVRSRkNrWm5VVlZoV2pCTWVteDZhbFpzZWtKUGJubEdWVzVxZFdwblVXb3JjbTkzU0hkWlJGWlNNR3BDUW1kM1JtOUJWV0ZhTUV4NmJIcHFWbXg2UWs5dWVVWUtWVzVxZFdwblVXb3JjbTkzUkhkWlJGWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRlBRbWRPVmtoUk9FSkJaamhGUWtGTlEwRlJXWGREWjFsSlMyOWFTUXA2YWpCRlFYZEpSRk5CUVhkU1VVbG5SRzFqUWtGb2VIZFZPRVpKYVRWcmJIQkRkbGh2T0dReUszUTJOQ3RIWld4d1EyWkNiRzFOWlhkWmIwTkpVVVJ5Q2s1WmVtMWFVVWh3VkdkT2JYQlhTRU5qY1M5bmRFVlNja3hvT0hNMGNVRklhRVJtZURGVVNsVlRkejA5Q2kwdExTMHRSVTVFSUVORlVsUkpSa2xEUVZSRkxTMHRMUzBL
type: Opaque
