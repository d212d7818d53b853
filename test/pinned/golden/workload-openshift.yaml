apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    cdk8s-noproxy/own: '{"*":".cluster.local .cluster.local. .corp.example.com .svc cluster.local corp.example.com kubernetes kubernetes.default kubernetes.default.svc localhost svc 10.20.40.0/24 10.132.0.0/14 127.0.0.1 172.31.0.0/16 172.31.0.1 cart","*urls":["3371a4d5","a8f9d6ba"],"web":{}}'
    cdk8s-noproxy/pods: 10.132.0.0/14
    cdk8s-noproxy/services: 172.31.0.0/16
    cdk8s-noproxy/machines: 10.20.40.0/24
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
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
                  name: proxy-login
                  key: HTTP_PROXY
            - name: http_proxy
              valueFrom:
                secretKeyRef:
                  name: proxy-login
                  key: HTTP_PROXY
            - name: HTTPS_PROXY
              valueFrom:
                secretKeyRef:
                  name: proxy-login
                  key: HTTPS_PROXY
            - name: https_proxy
              valueFrom:
                secretKeyRef:
                  name: proxy-login
                  key: HTTPS_PROXY
            - name: NO_PROXY
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: no_proxy
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: NODE_USE_ENV_PROXY
              value: "1"
            - name: SSL_CERT_FILE
              value: /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
            - name: REQUESTS_CA_BUNDLE
              value: /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
            - name: CURL_CA_BUNDLE
              value: /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
            - name: GIT_SSL_CAINFO
              value: /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem
          volumeMounts:
            - name: cdk8s-noproxy-ca
              mountPath: /etc/pki/ca-trust/extracted/pem
              readOnly: true
      volumes:
        - name: cdk8s-noproxy-ca
          configMap:
            name: proxy-ca-injected
            items:
              - key: ca-bundle.crt
                path: tls-ca-bundle.pem
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    config.openshift.io/inject-trusted-cabundle: "true"
  name: proxy-ca-injected
  namespace: shop
