apiVersion: v2
name: tool
version: 1.0.0
