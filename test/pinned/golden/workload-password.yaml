apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    cdk8s-noproxy/own: '{"*":".cluster.local .cluster.local. .corp.example.com .svc cluster.local corp.example.com kubernetes kubernetes.default kubernetes.default.svc localhost svc 10.20.40.0/24 10.132.0.0/14 127.0.0.1 172.31.0.0/16 172.31.0.1 cart","*urls":["96a3cc66","849c5a60"],"web":{}}'
    cdk8s-noproxy/pods: 10.132.0.0/14
    cdk8s-noproxy/services: 172.31.0.0/16
    cdk8s-noproxy/machines: 10.20.40.0/24
    cdk8s-noproxy/acknowledge.exposed-credentials: The output is encrypted.
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        cdk8s-noproxy/checksum: 75773c32
    spec:
      containers:
        - args:
            - --cart=http://cart:8080
          image: registry.example.com/web:1
          name: web
          env:
            - name: HTTP_PROXY
              valueFrom:
                secretKeyRef:
                  name: proxy-credentials-e2a28320
                  key: HTTP_PROXY
            - name: http_proxy
              valueFrom:
                secretKeyRef:
                  name: proxy-credentials-e2a28320
                  key: HTTP_PROXY
            - name: HTTPS_PROXY
              valueFrom:
                secretKeyRef:
                  name: proxy-credentials-e2a28320
                  key: HTTPS_PROXY
            - name: https_proxy
              valueFrom:
                secretKeyRef:
                  name: proxy-credentials-e2a28320
                  key: HTTPS_PROXY
            - name: NO_PROXY
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: no_proxy
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: NODE_USE_ENV_PROXY
              value: "1"
            - name: SSL_CERT_DIR
              value: /etc/proxy-ca:/etc/ssl/certs:/etc/pki/tls/certs:/etc/pki/ca-trust/extracted/pem/directory-hash
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/proxy-ca/ca-bundle.crt
            - name: GIT_SSL_CAPATH
              value: /etc/proxy-ca
            - name: GIT_CONFIG_PARAMETERS
              value: "'include.path=/usr/share/ca-certificates/../../../etc/proxy-ca/gitconfig'"
            - name: WGETRC
              value: /etc/proxy-ca/wgetrc
          volumeMounts:
            - name: cdk8s-noproxy-ca
              mountPath: /etc/proxy-ca
              readOnly: true
      volumes:
        - name: cdk8s-noproxy-ca
          configMap:
            name: our-ca
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: our-ca
  namespace: shop
data:
  9af69c4d.0: |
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
  gitconfig: |
    [http]
    sslCAInfo = /etc/ssl/certs/ca-certificates.crt
  wgetrc: |
    ca_certificate = /etc/proxy-ca/ca-bundle.crt
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: proxy-credentials-e2a28320
  namespace: shop
stringData:
  HTTPS_PROXY: http://jo:p%40ss%25word@proxy.example.com:8080
  HTTP_PROXY: http://jo:p%40ss%25word@proxy.example.com:8080
type: Opaque
