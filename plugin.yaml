# This package is also a Helm 4 plugin: helm plugin install node_modules/cdk8s-noproxy
apiVersion: v1
type: postrenderer/v1
name: cdk8s-noproxy
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: node
      args: ['${HELM_PLUGIN_DIR}/lib/cli/post-renderer.js']
