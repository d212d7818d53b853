apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Validate=false,Prune=false,Delete=false
    cdk8s-noproxy/skip: "true"
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: merge
  name: cluster-image-set-controller
  namespace: multicluster-engine
spec:
  template:
    spec:
      containers:
        - name: cluster-image-set-controller
          volumeMounts:
            - mountPath: /etc/pki/tls/certs/
              name: trusted-ca-bundle
              readOnly: true
      volumes:
        - configMap:
            name: trusted-ca-bundle
          name: trusted-ca-bundle
