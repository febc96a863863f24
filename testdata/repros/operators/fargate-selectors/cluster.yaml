apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: c, region: us-east-1, version: "1.34"}
availabilityZones: [us-east-1a, us-east-1b]
managedNodeGroups:
- {name: small, instanceType: m5.large, desiredCapacity: 1}
fargateProfiles:
- name: batch
  selectors: [{namespace: batch-*, labels: {runs-on: fargate}}]
